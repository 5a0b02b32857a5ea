#pragma once

#include <utility>
#include <vector>

#include "loadgen/cluster/request.h"
#include "model/load.h"

namespace headroom::loadgen {

// A job whose tasks must start together. Each slot that claims one stands still until all have.
class WideJob {
 public:
  explicit WideJob(std::int64_t tasks) : tasks_(tasks) {}

  // Takes the end of a task that was claimed `now`. Gives all of them back with the last one.
  std::vector<Request> hold(const Request& finish, Duration now) {
    held_.emplace_back(finish, now);
    std::vector<Request> released;
    if (std::ssize(held_) < tasks_) return released;
    for (auto& [request, since] : std::exchange(held_, {})) {
      stood_ms_.record(to_ms(now - since));
      request.due += now - since;
      released.push_back(request);
    }
    return released;
  }

  UserWait wait(Duration now) const {
    UserWait gathering{"gathering", "from a slot's claim until its wide job has all its slots",
                       stood_ms_, held_.size()};
    for (const auto& [request, since] : held_) gathering.ms.record(to_ms(now - since));
    return gathering;
  }

 private:
  std::int64_t tasks_;
  std::vector<std::pair<Request, Duration>> held_;
  Histogram stood_ms_;
};

}  // namespace headroom::loadgen
