#pragma once

#include "model/finding.h"
#include "model/run.h"

// Patterns for the scheduler's authors, written out for one table.
namespace headroom::advisors {

// Its condition is left as a psql variable: only the store's owner knows which rows may go.
Snippet batched_delete(const Run& run, const Table& table);
// Empty where the table has no key to order by.
std::optional<Snippet> ordered_locking(const Run& run, const Table& table);

}  // namespace headroom::advisors
