#include "engines/odbc/watchdog.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace headroom::odbc {

Watchdog::Watchdog(Duration limit, std::function<void()> expire)
    : limit_(limit), thread_([this, expire = std::move(expire)](const std::stop_token& stop) {
        constexpr Duration kRepeat = std::chrono::milliseconds(50);
        std::mutex mutex;
        std::condition_variable_any wake;
        std::unique_lock lock(mutex);
        while (!stop.stop_requested()) {
          // A watch that starts during this sleep cannot expire before it ends.
          const Clock::time_point now = Clock::now();
          Clock::time_point next = std::min(deadline_.load(), now + limit_);
          if (next <= now) {
            expire();
            next = now + std::min(kRepeat, limit_);
          }
          wake.wait_until(lock, stop, next, [] { return false; });
        }
      }) {}

}  // namespace headroom::odbc
