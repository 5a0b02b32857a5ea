#pragma once

#include <map>
#include <set>

#include "loadgen/replay/replay_run.h"

namespace headroom::loadgen {

// What a run sent, and what became of it. A flaw is an error that the log does not have.
struct Played {
  struct Part {
    std::uint64_t all = 0;
    std::uint64_t bad = 0;
  };

  ReplayOutcome outcome;                        // only its counts of what was sent and refused
  std::set<FailureKind> flaws;                  // the kinds that can only be flaws
  std::map<std::size_t, std::uint64_t> flawed;  // measured transactions, by operation
  std::string lacking;  // the server's message for a table, column or function that it lacks
  // Before any write of the log was left out, so the store should have been as the log's was.
  Part transactions;  // that met a flaw
  Part lookups;       // by key, that found no row
  Part changes;       // the updates and deletes among those
};

// Without its values. A column that the log's own server knew is no value.
std::string without_values(const std::string& message);

// Weights a run's operations back to the whole log, and says how true it was to that.
// With `sets_flaws_aside`, transactions that met a flaw are taken out of the operations' counts.
void hold_to_log(const PreparedReplay& replay, const Played& played, bool sets_flaws_aside,
                 Measured& measured);

}  // namespace headroom::loadgen
