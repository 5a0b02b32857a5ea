#pragma once

#include "loadgen/stand_in/builder.h"

// A fresh load has no bloat, so a stand-in gets production's on purpose.
namespace headroom::capture {

// Loads the rows that ANALYZE has seen, with as much room between them as production has. True
// where that took the column Builder::kFiller. The refusal is empty unless the table stayed so.
struct LoadedHeap {
  bool has_fillers = false;
  std::string refusal;
};
LoadedHeap load_heap(Builder& builder, const TableRows& rows, double factor);

// Makes those of the table's indexes that are there, and are unique or not, as sparse as
// production's. Only a table without unique indexes can hold the copies that a very sparse one
// needs.
void thin_indexes(Builder& builder, const TableShape& table, double factor, bool unique);

}  // namespace headroom::capture
