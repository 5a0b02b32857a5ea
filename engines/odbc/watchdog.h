#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "base/units.h"

namespace headroom::odbc {

// Calls `expire`, from a thread of its own, while a watch has lasted longer than `limit`. It calls
// again until the watch ends, since a cancel can be lost. Starting and ending cost no system call.
class Watchdog {
 public:
  Watchdog(Duration limit, std::function<void()> expire);

  void start() { deadline_ = Clock::now() + limit_; }
  void end() { deadline_ = kNever; }
  bool is_overdue() const { return Clock::now() >= deadline_.load(); }

 private:
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  Duration limit_;
  std::atomic<Clock::time_point> deadline_{kNever};
  std::jthread thread_;
};

}  // namespace headroom::odbc
