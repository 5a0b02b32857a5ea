#pragma once

#include <string>

#include "model/plan.h"

namespace headroom::postgres {

// Reads the output of EXPLAIN (ANALYZE, BUFFERS, VERBOSE, FORMAT JSON).
PlanNode parse_plan(const std::string& text);

}  // namespace headroom::postgres
