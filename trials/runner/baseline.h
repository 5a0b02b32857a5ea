#pragma once

#include "trials/runner/load_runner.h"

namespace headroom::trials {

// Observes the load on a copy of `store`. One that runs dry is observed again, stopping short of
// that point, which stays in Load::ran_dry_after.
Run observe_copy(const LoadRunner& runner, db::Database& store, loadgen::Plan plan,
                 std::optional<std::uint64_t> known_dry_after);

// Throws MeasureError, with the first error, where no operation did anything that we can judge.
void require_something_measured(const Run& run);

// Measures the statements that timed out in `run` again, with the limit lifted.
std::vector<UntimedTry> try_without_timeout(const LoadRunner& runner, db::Database& store,
                                            const Run& run);

// A distant server is slower than any formula says: locks are held across round trips, and idle
// processes wake slowly. Where the load is sound as it is, runs it at a distance.
std::vector<AddedLatencyRun> try_at_a_distance(const LoadRunner& runner, db::Database& store,
                                               const Run& run);

}  // namespace headroom::trials
