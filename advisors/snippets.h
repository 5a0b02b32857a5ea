#pragma once

#include "model/finding.h"
#include "model/run.h"
#include "sql/idiom.h"

// Text to paste, in the engine's own idiom.
namespace headroom::advisors {

// The line for each client library.
std::vector<Snippet> timeout_snippets(const Timeouts& timeouts, Dialect dialect);

// The bare value, for any other client. A scheduler's profile takes it for its own setting.
constexpr std::string_view kAnyClient = "any";
Snippet seconds_snippet(double ms);

// Its condition is left as a psql variable: only the store's owner knows which rows may go.
Snippet batched_delete(const Run& run, const Table& table);
// Empty where the table has no key to order by.
std::optional<Snippet> ordered_locking(const Run& run, const Table& table);

}  // namespace headroom::advisors
