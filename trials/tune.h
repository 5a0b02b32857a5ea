#pragma once

#include "model/report.h"
#include "trials/runner/load_runner.h"

namespace headroom::trials {

struct TimeAllowed {
  Clock::time_point from;
  std::optional<Duration> budget;  // empty for the default, which grows with a slow set-up
};

// Loads, analyzes, advises, and verifies the advice on copies. No trial is started that should end
// after the time allowed. If this throws, `report` holds what was known by then.
void tune(LoadRunner& runner, const TimeAllowed& time, Report& report);

}  // namespace headroom::trials
