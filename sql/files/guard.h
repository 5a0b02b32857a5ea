#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/dialect.h"

namespace headroom {

constexpr int kMaxQuoteDepth = 8;  // of SQL in a string in SQL in a string...

// Names the first thing in `sql` that acts outside the database it runs in, such as "ALTER SYSTEM"
// or "pg_terminate_backend()". It looks into DO blocks, function bodies and the strings that they
// EXECUTE. `sql` may hold several statements and :variables, and need not be valid.
//
// This guards against accidents. Whoever wants to get past it can.
std::optional<std::string> reaches_outside(std::string_view sql, Dialect dialect);

// The same for the dialects other than PostgreSQL's. There a name alone can lead to another
// database, as in prod.jobs.
std::optional<std::string> reaches_outside_other(std::string_view sql, Dialect dialect);

}  // namespace headroom
