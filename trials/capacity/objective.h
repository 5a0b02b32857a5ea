#pragma once

#include <string>
#include <vector>

#include "model/commands/capacity.h"
#include "trials/threshold.h"

namespace headroom::trials {

// What a rate must keep to. A backlog that grows misses it, whatever the thresholds.
class Objective {
 public:
  // The defaults for latency and failures hold unless a threshold is about that. Throws InputError.
  explicit Objective(std::vector<Threshold> thresholds = {});

  std::vector<std::string> words() const;
  // `run` was offered `rate`.
  RateRun judge(const Run& run, double rate) const;

 private:
  std::vector<Threshold> thresholds_;
  bool limits_failures_ = true;  // by the default
};

// Tasks a second; for scripts, passes.
double delivered_by(const Run& run);

}  // namespace headroom::trials
