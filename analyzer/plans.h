#pragma once

#include <vector>

#include "analyzer/statements.h"

namespace headroom::analyzer {

// Explains the costliest statements, running each once and rolling it back. Returns what it could
// not explain or parse. `round_trip_ms` is what the run added to each call.
std::vector<Unseen> add_plans(std::vector<StatementClass>& classes, double round_trip_ms,
                              Dialect dialect, db::Probes& probes);

// Explains only the statement whose Statement::sql is `sql`, if it ran and can be explained.
void add_plan(std::vector<StatementClass>& classes, const std::string& sql, Dialect dialect,
              db::Probes& probes);

}  // namespace headroom::analyzer
