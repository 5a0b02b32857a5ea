#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/taus88.hpp>

#include "base/units.h"

namespace headroom::loadgen {

// Poisson arrivals that do not wait for the clients who serve them. Thread-safe.
class Pacer {
 public:
  Pacer(double per_second, std::uint64_t seed, Clock::time_point start)
      : random_(static_cast<std::uint32_t>(seed)), gap_(per_second), next_(start) {
    take();
  }

  // When the next arrival is due, which may have passed. Empty where that is not before `end`.
  std::optional<Clock::time_point> take(Clock::time_point end = Clock::time_point::max()) {
    const std::lock_guard lock(mutex_);
    if (next_ >= end) return std::nullopt;
    return std::exchange(next_, next_ + from_seconds(gap_(random_)));
  }

  // For a pause in the load, during which nothing arrives.
  void postpone(Duration pause) {
    const std::lock_guard lock(mutex_);
    next_ += pause;
  }

  // About how many were due by `time` and have not been taken.
  std::uint64_t due_by(Clock::time_point time) const {
    const std::lock_guard lock(mutex_);
    if (time <= next_) return 0;
    return 1 + static_cast<std::uint64_t>(to_seconds(time - next_) * gap_.lambda());
  }

 private:
  mutable std::mutex mutex_;
  boost::random::taus88 random_;
  boost::random::exponential_distribution<> gap_;
  Clock::time_point next_;
};

}  // namespace headroom::loadgen
