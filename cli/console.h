#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"
#include "model/load.h"
#include "reports/reports.h"

namespace headroom::cli {

// Progress, on standard error. On a terminal, details and the live view share one line that is
// redrawn; in a log, the live view gets a line now and then. Thread-safe.
class Console {
 public:
  explicit Console(bool quiet);
  ~Console() { clear(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void step(const std::string& line);
  void detail(const std::string& line);
  void tick(const Tick& tick);
  void clear();
  // From now on each line shows the time left. Call it again as the estimate improves.
  void expect(Duration left);

 private:
  void write(const std::string& line, bool stays);

  bool quiet_;
  bool is_terminal_;
  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point last_line_ = start_;
  std::optional<Clock::time_point> end_;
};

// For standard output.
reports::TerminalStyle terminal_style();

// Hides the password of a URL or a connection string, should the text hold one.
std::string without_passwords(std::string text);

// To standard output. A reader that has gone, as `head` does, is no error. Throws MeasureError.
void print(std::string_view text);
void print_error(const std::string& message);

}  // namespace headroom::cli
