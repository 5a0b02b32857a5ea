#include "cli/interruption.h"

#include <cstdlib>
#include <optional>

#include "base/units.h"
#include "cli/commands.h"

namespace headroom::cli {

Interruption::Interruption() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  struct sigaction hang_up {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);  // not under nohup
}

void Interruption::hold() { pthread_sigmask(SIG_BLOCK, &signals_, nullptr); }

void Interruption::listen() {
  hold();
  listener_ = std::jthread([this](const std::stop_token& done) {
    // `timeout` and `sudo` pass one signal on twice.
    constexpr Duration kEcho = std::chrono::milliseconds(500);
    const std::stop_callback wake(done, [self = pthread_self()] { pthread_kill(self, SIGINT); });
    std::optional<Clock::time_point> first;
    while (!done.stop_requested()) {
      if (sigwaitinfo(&signals_, nullptr) < 0 || done.stop_requested()) continue;
      if (!first) {
        first = Clock::now();
        stop_.request_stop();
      } else if (Clock::now() - *first > kEcho) {
        std::_Exit(static_cast<int>(Exit::could_not_measure));  // the guardian cleans up
      }
    }
  });
}

}  // namespace headroom::cli
