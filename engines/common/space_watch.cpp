#include "engines/common/space_watch.h"

#include "engines/common/scratch.h"

namespace headroom::engines {

SpaceWatch::SpaceWatch(const std::stop_token& interruption)
    : on_interruption_(interruption, [this] { stop_.request_stop(); }),
      watcher_([this](const std::stop_token& done) {
        while (!done.stop_requested() && !(seen_ = lack_of_space())) {
          std::this_thread::sleep_for(std::chrono::milliseconds(50));
        }
        if (seen_) stop_.request_stop();
      }) {}

std::optional<std::string> SpaceWatch::finish(std::string_view failure) {
  watcher_ = {};
  return seen_ ? seen_ : lack_of_space(failure);
}

}  // namespace headroom::engines
