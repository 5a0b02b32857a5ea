#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <boost/algorithm/string/replace.hpp>

#include "base/scanning.h"
#include "base/text.h"
#include "sql/quote.h"

// What the engine and its advice both need to know of SQL Server.
namespace headroom::tsql {

inline std::string identifier(const auto& name) { return sql_name(name, Dialect::sqlserver); }
inline std::string literal(std::string_view text) { return sql_string(text, Dialect::sqlserver); }

// A word processor curls every quote, and strings would then pass for names.
inline std::string with_straight_quotes(std::string_view text) {
  std::string sql(text);
  if (contains(text, "'")) return sql;
  for (const char* curled : {"‘", "’"}) boost::algorithm::replace_all(sql, curled, "'");
  return sql;
}

// Without the "(@P1 int,@P2 nvarchar(20))" that the server puts before a statement. Empty where
// the text ends inside that.
inline std::string_view without_declarations(std::string_view sql) {
  sql = trimmed(sql);
  if (!sql.starts_with("(@")) return sql;
  int depth = 0;
  const auto* end = std::ranges::find_if(sql, [&](char letter) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    return depth == 0;
  });
  return end == sql.end() ? "" : trimmed({end + 1, sql.end()});
}

// An edition's name, as SERVERPROPERTY gives it, tells what it can do.
inline bool builds_indexes_online(std::string_view edition) {
  const std::string name = lower_case(edition);
  // There is a Standard Developer edition too.
  return !contains(name, "standard") &&
         (contains(name, "enterprise") || contains(name, "developer") || contains(name, "azure"));
}

inline bool is_express(std::string_view edition) {
  return contains(lower_case(edition), "express");
}

// Azure SQL Database and Managed Instance, whose files, memory and replicas are not the user's.
inline bool is_azure(std::string_view edition) { return lower_case(edition) == "sql azure"; }

// It fails on an index that allows no page locks.
inline std::string reorganize(const std::string& index, const Relation& table) {
  return "IF INDEXPROPERTY(OBJECT_ID(" + literal(identifier(table)) + "), " + literal(index) +
         ", 'IsPageLockDisallowed') = 0 ALTER INDEX " + identifier(index) + " ON " +
         identifier(table) + " REORGANIZE; ELSE PRINT " +
         literal(index + " allows no page locks, so only a rebuild can pack it.") + ";";
}

}  // namespace headroom::tsql
