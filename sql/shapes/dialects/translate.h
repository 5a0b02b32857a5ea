#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "sql/tokens.h"

// MariaDB's, SQLite's and SQL Server's statements, reworded for PostgreSQL's parser. The result is
// never run: it only has the same tables, conditions and order. All its names are in lower case.
namespace headroom::shapes {

// PostgreSQL has no UPDATE or DELETE with a join, an order or a limit, so each becomes a SELECT
// whose first item calls one of these. Their arguments are the columns set, and `table.*`.
constexpr std::string_view kUpdateMark = "headroom_update";
constexpr std::string_view kDeleteMark = "headroom_delete";
// Stands in the place of a hint that takes row locks.
constexpr std::string_view kLockMark = "headroom_lock";

// What the store calls things, in lower case.
struct KnownNames {
  std::set<std::string> tables;
  std::set<std::string> columns;
};

// Changes quotes, parameters and operators, and leaves out hints, options and schemas.
std::string respelled(Tokens tokens, Dialect dialect, const KnownNames& names);

// The queries and writes in `sql`, which may be a batch, between semicolons. Empty where it nests
// too deeply.
std::optional<std::string> translated(std::string_view sql, Dialect dialect,
                                      const KnownNames& names);

}  // namespace headroom::shapes
