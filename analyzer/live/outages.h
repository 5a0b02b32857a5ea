#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/server/live.h"

namespace headroom::analyzer {

// Follows whether the server answers, and whether it is still the same run of it. Times are seconds
// into the watch.
class Outages {
 public:
  void note_failure(double asked_at, double now, std::string error);
  void note_answer(double asked_at, double now);
  // Returns whether the server has started since its uptime was last noted.
  bool note_uptime(double now, std::optional<double> uptime_seconds);

  bool goes_on() const { return failures_ > 0; }
  const std::vector<Outage>& all() const { return outages_; }

 private:
  Outage& begin(double at);

  std::vector<Outage> outages_;
  int failures_ = 0;  // in a row
  std::optional<double> uptime_;
  double uptime_at_ = 0;
};

}  // namespace headroom::analyzer
