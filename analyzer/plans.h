#pragma once

#include <vector>

#include "analyzer/statements.h"

namespace headroom::analyzer {

// Gives the costliest statements, and those inside them, the plan that is most like their calls:
// one that the load executed, or else one from running the slowest call again and rolling it back.
// Returns what it could not explain or parse. `round_trip_ms` is what the run added to each call.
std::vector<Unseen> add_plans(std::vector<StatementClass>& classes, double round_trip_ms,
                              const Catalog& catalog, db::Probes& probes);

// Explains only the statement whose Statement::sql is `sql`, if it ran and can be explained.
void add_plan(std::vector<StatementClass>& classes, const std::string& sql, Dialect dialect,
              db::Probes& probes);

}  // namespace headroom::analyzer
