#pragma once

#include "model/run.h"
#include "sql/tokens.h"

// What the tables' sizes and counters add to a statement's own counts.
namespace headroom::advisors {

// The rows that one call reads, where no plan shows them. It counts only the tables whose time is
// mostly this statement's, so it errs on the low side.
double rows_read_by(const Statement& statement, const Run& run);

// Each call returns or changes a large part of its tables.
bool takes_much_of_a_table(const Statement& statement, const Run& run);

// It updates many rows in each call, and the same ones again and again, with nothing to show that
// they need it. The server counts each of them as changed.
bool may_rewrite_in_vain(const Statement& statement, Tokens tokens, const Run& run);

}  // namespace headroom::advisors
