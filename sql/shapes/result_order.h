#pragma once

#include "sql/shapes/shape_builder.h"

namespace headroom::shapes {

// Or a window function. By its name, since a raw parse tree does not tell.
bool is_aggregate(const Node& call);

// Records the GROUP BY, ORDER BY, LIMIT and lone min() or max() of a SELECT whose FROM clause is
// `scope`, and seals as much of `result` as they hide from outer queries. With `first_row_only`,
// as under EXISTS, the query has a limit of one.
void read_result_order(const Node& select, const Scope& scope, bool first_row_only, Source& result,
                       ShapeBuilder& builder);

}  // namespace headroom::shapes
