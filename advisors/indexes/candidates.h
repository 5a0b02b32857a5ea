#pragma once

#include <string>
#include <vector>

#include "advisors/indexes/needs.h"

namespace headroom::advisors::indexes {

// The new indexes that could fix the need, the likeliest first. None of them exists already.
std::vector<CreateIndex> candidates_for(const Need& need, const Run& run);

// The columns that the load changes in updates which can be heap-only today. Indexing one ends
// that.
std::vector<std::string> heap_only_columns(const Table& table, const Run& run);

// The optional indexes that do nothing which `index` would not.
std::vector<const Index*> superseded_by(const CreateIndex& index, const Catalog& catalog);

}  // namespace headroom::advisors::indexes
