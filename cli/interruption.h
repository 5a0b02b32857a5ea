#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace headroom::cli {

// Turns Ctrl-C, SIGTERM and SIGHUP into a stop request. A second one ends the program at once.
class Interruption {
 public:
  Interruption();

  std::stop_token token() const { return stop_.get_token(); }
  std::stop_source source() const { return stop_; }
  // Holds the signals back until listen(). Starts no thread, so a fork may follow.
  void hold();
  void listen();

 private:
  sigset_t signals_{};
  std::stop_source stop_;
  std::jthread listener_;
};

}  // namespace headroom::cli
