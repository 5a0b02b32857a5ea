#pragma once

#include <vector>

#include "model/report.h"
#include "trials/runner/load_runner.h"
#include "trials/threshold.h"

namespace headroom::trials {

// Runs the load once, with its faults, and holds it to the thresholds. Nothing is tried, so every
// finding is predicted. If this throws, `report` holds what was known by then.
void stress(LoadRunner& runner, const std::vector<Threshold>& thresholds, Report& report);

}  // namespace headroom::trials
