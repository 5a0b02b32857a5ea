#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "base/units.h"

namespace headroom::loadgen {

// False where a stop request cut the sleep short.
inline bool sleep_until(Clock::time_point time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

inline bool sleep_for(Duration time, const std::stop_token& stop) {
  return sleep_until(Clock::now() + time, stop);
}

}  // namespace headroom::loadgen
