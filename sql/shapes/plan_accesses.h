#pragma once

#include "model/plan.h"
#include "sql/shapes/state_constants.h"

namespace headroom::shapes {

// Gives each scan that has clauses its Access: its own conditions, with the joins and the sort that
// its rows meet further up. The planner has by then expanded views and functions, passed conditions
// down, and shown its casts. `written` adds what no plan shows: a partial index's predicate, the
// order that an index gave, and which constants are not parameters.
void add_accesses(PlanNode& plan, const std::optional<Shape>& written, const States& states,
                  const Catalog& catalog);

}  // namespace headroom::shapes
