#pragma once

#include <cstdint>

#include "model/run.h"

// What the rules about pages share: dead rows, thin indexes and when autovacuum comes.
namespace headroom::advisors {

// Row versions that the run left dead.
double rows_churned(const Table& table);
double rows_written(const Table& table);

// The dead rows at which autovacuum starts on the table, and the changed rows at which it analyses.
double vacuum_trigger(const Table& table);
double analyze_trigger(const Table& table);
// The trigger that a queue of this size should have.
std::int64_t advised_trigger(const Table& table);
// With slack, so that a table that has taken the advice and grown does not draw it again.
bool is_lax(double trigger, const Table& table);

// The share of the index's pages that its entries fill. Empty where it was not measured.
std::optional<double> fullness(const IndexSize& size);
// Far emptier than random inserts leave a b-tree, and large enough for that to matter.
bool is_sparse(const IndexSize& size);

// The transaction that held back vacuum for most of the run, or null.
const OldSnapshot* lasting_snapshot(const Run& run);
// Whether it is one of the load's own foreground statements, and not a bystander.
bool is_foreground(const Run& run, const OldSnapshot& snapshot);
// A bystander holds back vacuum, so that no setting of a table can clear its dead rows.
bool vacuum_is_held_back(const Run& run);

// The last part's work over the first's, less 1. 0 without a trend.
double work_drift(const Run& run);

}  // namespace headroom::advisors
