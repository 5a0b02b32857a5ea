#pragma once

#include <functional>
#include <vector>

#include "model/commands/capacity.h"

namespace headroom::trials {

// Neighbouring rates of the search differ by this factor.
constexpr double kRateStep = 1.049;

struct RateTrier {
  // Runs the load and judges it. `repeat` counts the earlier runs of this rate and purpose.
  std::function<RateRun(double rate, RateRun::Purpose, int repeat)> run;
  // Once false, the search stops narrowing, and only goes on until one rate is confirmed.
  std::function<bool()> has_time = [] { return true; };
};

// Short runs, repeated near the line, find about where the limit is. Long ones then go on from
// there until one rate meets the objective and the next one up does not. Each run is added to
// `runs`, which so keeps them if the trier throws.
void search_rates(double first_guess, const RateTrier& trier, std::vector<RateRun>& runs);

// What those runs come to.
RateLimit limit_of(std::vector<RateRun> runs);

}  // namespace headroom::trials
