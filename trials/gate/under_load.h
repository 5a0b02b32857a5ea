#pragma once

#include <vector>

#include "trials/gate/check_context.h"
#include "trials/gate/load_watch.h"

namespace headroom::gate {

// A migration's run on a fresh copy, while the load ran.
struct LoadedRun {
  Applied applied;                            // its steps have their stalls
  std::vector<double> transaction_stalls_ms;  // for each step: over its whole transaction
  double stall_ms = 0;
  std::vector<LoadFailure> failures;
  std::vector<InvariantCheck> invariants;
  std::string invariants_unchecked;           // why, where they could not be checked
  std::vector<std::string> earlier_failures;  // of tries before this one
};

// Whether the load wins a lock or a race is chance, so a migration that fails gets more tries.
// The load's long transactions are under way when each of the `overlapped` transactions begins.
LoadedRun run_under_load(const CheckContext& context, const Migration& migration,
                         std::set<int> overlapped);

// For each of `loaded`, the same statement's place in `quiet`, if it has one.
std::vector<std::optional<std::size_t>> match_steps(const std::vector<MigrationStep>& loaded,
                                                    const std::vector<MigrationStep>& quiet);

}  // namespace headroom::gate
