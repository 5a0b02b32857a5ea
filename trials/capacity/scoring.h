#pragma once

#include <map>
#include <string>

#include "model/commands/capacity.h"
#include "model/run.h"

namespace headroom::trials {

// What the scorecard's run changes in a scenario with these settings: it adds a wide job, and has
// enough tasks fail for good to put their successors to the test.
std::map<std::string, std::string> scorecard_keys(
    const std::map<std::string, std::string>& settings);

// `run` is the load at its own pace, with those keys and its invariants checked.
Scorecard score(const Run& run, double tasks_per_job, const Capacity& capacity);

}  // namespace headroom::trials
