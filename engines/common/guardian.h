#pragma once

#include <functional>
#include <mutex>
#include <string>

#include <sys/types.h>

namespace headroom::engines {

// A process that cleans up after us however we end, SIGKILL included. It waits for end-of-file on a
// socket, in a session of its own, so that no signal meant for us reaches it. It is a fork: create
// it while this process has no other thread.
class Guardian {
 public:
  // Both functions run in the guardian. `serve` handles a request, and reports failure by throwing.
  Guardian(const std::function<void(char)>& serve, const std::function<void()>& clean_up);
  // Returns once the clean-up is done.
  ~Guardian();
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;

  // Has `serve` handle the request, and rethrows its failure as MeasureError. Thread-safe.
  void ask(char request);

 private:
  std::mutex mutex_;
  int socket_ = -1;
  pid_t pid_ = -1;
};

}  // namespace headroom::engines
