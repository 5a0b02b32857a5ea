#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/units.h"

namespace headroom::loadgen {

// Holds a transaction back until those before it are done. Thread-safe.
class Turnstile {
 public:
  explicit Turnstile(std::size_t turns) : done_(turns) {}

  bool is_open(std::size_t turns_before) {
    const std::lock_guard lock(mutex_);
    return passed_ >= turns_before;
  }

  // False where `end` came first. An earlier transaction may be waiting for a lock that only a
  // later one would free, so one that takes too long is no longer waited for.
  bool await(std::size_t turns_before, Clock::time_point end) {
    constexpr Duration kPatience = std::chrono::seconds(1);
    std::unique_lock lock(mutex_);
    while (passed_ < turns_before) {
      const std::size_t awaited = passed_;
      const auto limit = std::min(end, Clock::now() + kPatience);
      if (moved_.wait_until(lock, limit, [&] { return passed_ > awaited; })) continue;
      if (limit == end) return false;
      pass(awaited);
    }
    return true;
  }

  void finish(std::size_t turn) {
    const std::lock_guard lock(mutex_);
    pass(turn);
  }

  // Lets everyone through, from now on.
  void abandon() {
    const std::lock_guard lock(mutex_);
    passed_ = done_.size();
    moved_.notify_all();
  }

 private:
  void pass(std::size_t turn) {
    done_[turn] = true;
    if (turn != passed_) return;
    while (passed_ < done_.size() && done_[passed_]) ++passed_;
    moved_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable moved_;
  std::vector<bool> done_;
  std::size_t passed_ = 0;
};

}  // namespace headroom::loadgen
