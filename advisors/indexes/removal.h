#pragma once

#include <vector>

#include "model/proposal.h"

// Shared by the rules that drop indexes.
namespace headroom::advisors::indexes {

// The table without the updates that leave these indexes alone, on an engine that updates only the
// indexes whose columns change.
Table with_writes_to(const std::vector<const Index*>& indexes, Table table, const Run& run);

// Drops the indexes in one change, since each alone may save too little to measure. It is aimed at
// the table's writers, and has a load_share of 0 where there were none. The caller words the
// finding.
Proposal removal_of(const std::vector<const Index*>& indexes, const Table& whole, const Run& run);

// The indexes that the mildest options of the advice drop.
std::vector<Relation> dropped_by(const Advice& advice);

// A statement, view or function names it, as a hint does, and may fail without it.
bool is_named(const Index& index, const Run& run);
// The client uses FORCESEEK, which fails without an index that it does not name.
bool forces_seeks(const Run& run);

// `other` is valid, and does all that `index` does. Neither need be optional.
bool makes_needless(const Index& other, const Index& index, const Table& table);

}  // namespace headroom::advisors::indexes
