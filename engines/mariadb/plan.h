#pragma once

#include "engines/mariadb/reader.h"
#include "model/shape.h"

namespace headroom::mariadb {

// As Probes::explain(). A step's work is its pages and its rows together.
std::optional<PlanNode> analyze_statement(Reader& reader, const std::string& sql,
                                          db::Parameters parameters, Duration limit,
                                          std::string& why_not);

}  // namespace headroom::mariadb
