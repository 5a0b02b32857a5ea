#pragma once

#include <vector>

#include "advisors/indexes/needs.h"

// Indexes that are not b-trees.
namespace headroom::advisors::indexes {

// GIN for the parts of documents and arrays, GiST for ranges, and trigrams for text.
std::vector<CreateIndex> search_indexes(const Need& need);

// BRIN, for a range of a column whose values rise with a table that is only appended to.
std::vector<CreateIndex> block_range_indexes(const Need& need, const Run& run);

}  // namespace headroom::advisors::indexes
