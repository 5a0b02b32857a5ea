#include "cli/console.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "reports/formats/printable.h"

namespace headroom::cli {
namespace {

constexpr Duration kLogInterval = std::chrono::seconds(2);
constexpr const char* kWipeLine = "\r\x1b[K";

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && kind != nullptr && std::string_view(kind) != "dumb";
}

int width_of(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 100;
}

std::string clock_of(Duration time) {
  const auto seconds = std::chrono::round<std::chrono::seconds>(time).count();
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

}  // namespace

Console::Console(bool quiet) : quiet_(quiet), is_terminal_(is_capable_terminal(STDERR_FILENO)) {}

void Console::step(const std::string& line) { write(line, true); }

void Console::detail(const std::string& line) {
  if (is_terminal_) write("  " + line, false);
}

void Console::tick(const Tick& tick) {
  {
    const std::lock_guard lock(mutex_);
    if (!is_terminal_ && Clock::now() - last_line_ < kLogInterval) return;
  }
  write(fmt::format("  {:>7} ops/s   p99 {:>8}   backlog {:>5}   errors {}",
                    format_number(tick.per_second), tick.p99_ms ? format_ms(*tick.p99_ms) : "-",
                    tick.backlog, tick.errors),
        !is_terminal_);
}

void Console::expect(Duration left) {
  const std::lock_guard lock(mutex_);
  end_ = Clock::now() + left;
}

void Console::clear() {
  const std::lock_guard lock(mutex_);
  if (is_terminal_ && !quiet_) std::fputs(kWipeLine, stderr);
}

void Console::write(const std::string& line, bool stays) {
  if (quiet_) return;
  const std::lock_guard lock(mutex_);
  last_line_ = Clock::now();
  // Before the line, which a narrow terminal cuts short.
  const std::string left = end_ > last_line_ ? "(" + clock_of(*end_ - last_line_) + " left)" : "";
  std::string text =
      fmt::format("{:>5} {:<12} {}", clock_of(last_line_ - start_), left, reports::printable(line));
  text = stays ? text + "\n" : shortened(text, width_of(STDERR_FILENO) - 1);
  std::fputs((is_terminal_ ? kWipeLine + text : text).c_str(), stderr);
}

reports::TerminalStyle terminal_style() {
  const char* no_colour = std::getenv("NO_COLOR");
  return {
      .width = std::clamp(width_of(STDOUT_FILENO), 60, 120),
      .colour = is_capable_terminal(STDOUT_FILENO) && (no_colour == nullptr || *no_colour == 0)};
}

std::string without_passwords(std::string text) {
  for (std::size_t scheme = 0; (scheme = text.find("://", scheme)) != std::string::npos; ++scheme) {
    const std::size_t colon = text.find(':', scheme + 3);
    const std::size_t at = text.rfind('@');
    if (at == std::string::npos || colon >= at) break;
    // In "//user@host:5432/jobs, and an @", the colon starts a port.
    const bool is_port = text.find('@', scheme) < colon &&
                         text.find(' ', colon) < text.find('@', colon) &&
                         text[text.find_first_not_of("0123456789", colon + 1)] == '/';
    if (!is_port) text.replace(colon + 1, at - colon - 1, "***");
  }
  for (std::size_t at = 0; (at = text.find('=', at)) != std::string::npos; ++at) {
    const std::string key = lower_case(trimmed(std::string_view(text).substr(0, at)));
    // Its quoting is the driver's business, so nothing after it is safe to show.
    if (key.ends_with("password") || key.ends_with("pwd")) return text.substr(0, at + 1) + "***";
  }
  return text;
}

void print(std::string_view text) {
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
  if ((written && std::fflush(stdout) == 0) || errno == EPIPE) return;
  throw MeasureError(fmt::format("could not write to standard output: {}", std::strerror(errno)));
}

void print_error(const std::string& message) {
  std::fputs(("headroom: " + reports::printable(without_passwords(message)) + "\n").c_str(),
             stderr);
}

}  // namespace headroom::cli
