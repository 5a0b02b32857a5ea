#pragma once

#include <optional>

#include "model/commands/capacity.h"
#include "trials/capacity/objective.h"
#include "trials/capacity/rate_runner.h"

namespace headroom::trials {

struct LimitFound {
  std::optional<RateLimit> search;
  std::optional<Bottleneck> bottleneck;  // from a run past the limit
  std::optional<Run> run;                // at the limit; where that is 0, at the lowest rate tried
};

// Searches for the limit, runs past it to see what gives way, and fills in the curve below it. If
// this throws, `found` holds what was known by then.
void find_limit(RateRunner& rates, const Objective& objective, Clock::time_point deadline,
                LimitFound& found);

}  // namespace headroom::trials
