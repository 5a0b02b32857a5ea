#pragma once

#include <vector>

#include "analyzer/statements.h"

namespace headroom::analyzer {

// Explains the costliest statements, running each once and rolling it back. Returns what it could
// not explain or parse.
std::vector<NotChecked> add_plans(std::vector<StatementClass>& classes, db::Probes& probes);

// Explains only the statement whose Statement::sql is `sql`, if it ran and can be explained.
void add_plan(std::vector<StatementClass>& classes, const std::string& sql, db::Probes& probes);

}  // namespace headroom::analyzer
