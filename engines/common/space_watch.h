#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

namespace headroom::engines {

// Stops a run whose temporary folder is filling its disk, before the server fails of it.
// It has a thread, so create it after any Guardian.
class SpaceWatch {
 public:
  explicit SpaceWatch(const std::stop_token& interruption);

  // Stopped by a full disk, and by the interruption.
  std::stop_token token() const { return stop_.get_token(); }
  // Ends the watch. As lack_of_space(), but also where the disk was full earlier.
  std::optional<std::string> finish(std::string_view failure);

 private:
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> on_interruption_;
  std::optional<std::string> seen_;
  std::jthread watcher_;
};

}  // namespace headroom::engines
