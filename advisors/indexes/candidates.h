#pragma once

#include <string>
#include <vector>

#include "advisors/indexes/needs.h"

namespace headroom::advisors::indexes {

// Indexes that are created together.
struct Fix {
  std::vector<CreateIndex> indexes;
  bool spares_writers = false;  // it serves readers less well than another, and costs writers less

  bool operator==(const Fix& other) const { return indexes == other.indexes; }
};

// The new indexes that could fix the need, the likeliest first. None of them exists already.
std::vector<Fix> candidates_for(const Need& need, const Run& run);

// The same for an access that has not run yet.
std::vector<CreateIndex> candidates_for(const Access& access, const Run& run);

// The columns that the load changes in updates which can be heap-only today. Indexing one ends
// that.
std::vector<std::string> heap_only_columns(const Table& table, const Run& run);

// The optional indexes that do nothing which `index` would not.
std::vector<const Index*> superseded_by(const CreateIndex& index, const Catalog& catalog);

}  // namespace headroom::advisors::indexes
