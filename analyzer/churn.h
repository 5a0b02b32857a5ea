#pragma once

#include "model/catalog.h"

namespace headroom::analyzer {

// Joins two readings of the catalog: sizes before and after, and the activity between them.
// What the planner knew is as it was at the start.
Catalog catalog_between(const Catalog& before, Catalog after);

}  // namespace headroom::analyzer
