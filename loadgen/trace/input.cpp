#include "loadgen/trace/input.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/table_text.h"
#include "base/text.h"
#include "loadgen/trace/limits.h"

namespace headroom::loadgen::trace {
namespace {

// Removes the first line from `text`. Nothing if its end may be yet to come.
std::optional<std::string_view> take_whole_line(std::string_view& text, bool ended) {
  if (text.empty()) return std::nullopt;
  std::string_view rest = text.substr(0, kMaxLineBytes + 2);
  const std::string_view line = take_table_line(rest);
  const std::string_view end = text.substr(line.size());
  if (!ended && line.size() <= kMaxLineBytes && (end.empty() || end == "\r")) return std::nullopt;
  text.remove_prefix(rest.data() - text.data());
  return line;
}

bool holds_nothing(std::string_view line) {
  return line.find_first_not_of(" \t\f,;|:\x1A") == std::string_view::npos ||
         line.starts_with("```");
}

std::string too_large() {
  return fmt::format("the file is larger than the limit of {} GiB; give a shorter period",
                     kMaxFileBytes / kMiB / 1024);
}

}  // namespace

bool is_comment(std::string_view line) {
  line = trimmed(line);
  return line.starts_with('#') || line.starts_with(';');
}

Input::Input(const std::filesystem::path& file) : name_(file.string()) {
  try {
    stream_.emplace(file);
  } catch (const StreamError& error) {
    throw InputError(fmt::format("{}: {}", name_, error.what()));
  }
  std::error_code no_size;
  if (file_size(file, no_size) > kMaxFileBytes && !no_size) fail(1, too_large());

  while (buffer_.size() < kSampleBytes && fill()) {
  }
  start_ = buffer_;
  std::string_view text = start_;
  for (std::uint64_t number = 1; const auto line = take_whole_line(text, ended_); ++number) {
    if (!holds_nothing(*line)) sample_.push_back({number, *line});
  }
}

std::optional<Line> Input::next() {
  while (true) {
    std::string_view text = std::string_view(buffer_).substr(position_);
    if (const auto line = take_whole_line(text, ended_)) {
      position_ = buffer_.size() - text.size();
      ++line_;
      if (line->size() > kMaxLineBytes) {
        fail(line_,
             fmt::format("the line is longer than the limit of {} MiB", kMaxLineBytes / kMiB));
      }
      if (!holds_nothing(*line)) return Line{line_, *line};
    } else if (ended_) {
      return std::nullopt;
    } else {
      buffer_.erase(0, position_);
      position_ = 0;
      fill();
    }
  }
}

std::optional<std::string> Input::whole_text(std::size_t most) {
  while (buffer_.size() <= most && fill()) {
  }
  if (buffer_.size() > most) return std::nullopt;
  return std::move(buffer_);
}

void Input::fail(std::uint64_t line, std::string_view message) const {
  throw InputError(fmt::format("{}:{}: {}", name_, line, message));
}

bool Input::fill() {
  if (ended_) return false;
  const std::size_t before = buffer_.size();
  try {
    ended_ = !stream_->append_to(buffer_);
  } catch (const StreamError& error) {
    fail(last_line_read(), error.what());
  }
  bytes_ += buffer_.size() - before;
  // Whole lines only, since a block may end within a mark.
  const std::size_t end = std::string_view(buffer_).substr(before).find_last_of("\r\n");
  if (ended_ || end != std::string_view::npos) {
    const std::size_t from = before == 0 ? 0 : buffer_.find_last_of("\r\n", before - 1) + 1;
    const auto lines =
        std::string_view(buffer_).substr(from, ended_ ? buffer_.size() : before + end - from);
    if (find_screen_mark(lines) != std::string_view::npos)
      buffer_.replace(from, lines.size(), without_screen_marks(lines));
  }
  if (bytes_ > kMaxFileBytes) fail(last_line_read(), too_large());
  return !ended_;
}

std::uint64_t Input::last_line_read() const {
  return line_ + 1 + std::ranges::count(std::string_view(buffer_).substr(position_), '\n');
}

}  // namespace headroom::loadgen::trace
