#pragma once

#include <optional>
#include <vector>

#include "advisors/indexes/lookup.h"
#include "advisors/indexes/waste.h"

namespace headroom::advisors::indexes {

// A table access that costs far more than its rows should, and that a new index could fix.
struct Need {
  const Statement* statement = nullptr;
  const Access* access = nullptr;
  const Table* table = nullptr;
  double waste = 0;                // buffers for each call
  std::optional<Reading> reading;  // where the plan is typical of the statement's calls
  std::vector<Lookup> lookups;     // those that no index serves
  std::vector<Choice> choices;     // ORs that could have an index for each arm
  std::vector<Filter> searches;    // tests that need another kind of index than a b-tree
  // Set where an index that held every column read would spare many visits to the table.
  std::optional<Lookup> to_cover;
  bool may_want_all = false;  // it is a rare sum, and no plan shows which rows it needs

  bool reads_too_many_rows() const {
    return !lookups.empty() || !choices.empty() || !searches.empty();
  }
};

// Every try timed out, so the server has no figures for it.
bool never_finished(const Statement& statement);

// The costliest first. Valid for as long as the run is.
std::vector<Need> needs_of(const Statement& statement, const Run& run);

// The index would fix the need, were it valid.
bool would_meet(const CreateIndex& index, const Need& need);

// The server sent the statement itself, to enforce the key.
bool enforces(const Statement& statement, const ForeignKey& key, const Catalog& catalog);

}  // namespace headroom::advisors::indexes
