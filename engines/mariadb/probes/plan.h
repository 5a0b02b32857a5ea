#pragma once

#include "engines/mariadb/probes/probe_connection.h"
#include "model/plan.h"

namespace headroom::mariadb {

// As Probes::explain(). A step's work is its rows and, on MariaDB, its pages.
std::optional<PlanNode> analyze_statement(ProbeConnection& probe, const std::string& sql,
                                          db::Parameters parameters, Duration limit,
                                          std::string& why_not);

}  // namespace headroom::mariadb
