#pragma once

#include <vector>

#include "model/proposal.h"
#include "trials/search/comparison.h"

// The rules of README.md in this folder, as pure functions.
namespace headroom::trials {

struct Verdict {
  Status status = Status::inconclusive;
  Trial trial;
  double share_of_load = 0;  // of all the load's buffers, that the change saved
  double share_of_time = 0;  // of all the load's time, that its statements saved in every pair
  Pair load_buffers;         // for each foreground operation
};

// `before[n]` and `after[n]` were run in turn. There is at least one of `after`. For `sharers`,
// see compare().
Verdict judge(const Aim& aim, const std::vector<Sample>& before, const std::vector<Sample>& after,
              int sharers = 0);

// The server's time for one call of the statement, over the pairs in which it ran.
std::optional<Pair> time_of_a_call(const std::string& sql, const std::vector<Sample>& before,
                                   const std::vector<Sample>& after);

// Whether a first pair earns the rest of a trial.
bool is_promising(const Comparison& first);

// Whether the unchanged arm's work, in successive windows, keeps falling.
bool is_fading(const std::vector<double>& trend);

// Holds a verified gain to the work of a longer run of the unchanged arm.
void discount_fading(Verdict& verdict, const std::vector<double>& long_trend);

}  // namespace headroom::trials
