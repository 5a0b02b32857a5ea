#pragma once

#include <string>
#include <vector>

#include "db/require.h"

// Shorthand for a test's own SQL. These throw where the server refuses it.
namespace headroom::tests {

inline db::Result run(db::Session& session, const std::string& sql) {
  return db::require(session, "run " + sql, sql);
}

inline std::vector<std::string> column_of(db::Session& session, const std::string& sql) {
  std::vector<std::string> values;
  for (const db::Row& row : run(session, sql).rows) values.push_back(row.at(0).value_or("NULL"));
  return values;
}

inline std::string value_of(db::Session& session, const std::string& sql) {
  return column_of(session, sql).at(0);
}

}  // namespace headroom::tests
