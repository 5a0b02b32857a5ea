#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/dialect.h"
#include "sql/migrations/migration_file.h"

namespace headroom::gate {

struct MigrationStatement {
  std::string file;
  int line = 0;
  std::string sql;
  std::optional<std::string> copy_data;  // the rows of a COPY ... FROM stdin
};

// Statements from files, or the command of a tool that sends its own.
struct Migration {
  Dialect dialect{};
  std::string label;
  std::vector<MigrationStatement> statements;
  std::string command;
  std::vector<std::string> url_variables;  // as in db::Tool
  bool is_isolated = true;
  bool confined = false;  // the server is the user's: refuse SQL that reaches outside our database
  const Convention* convention = nullptr;  // of its files
  std::vector<std::string> remarks;        // on how they were read
};

// Throws InputError.
Migration read_migration(const std::vector<MigrationPath>& files, const Reading& reading,
                         bool confined = false);

// Throws InputError for SQL that leads to another server and, if `confined`, for any that reaches
// outside the database.
void refuse_reach(const MigrationStatement& statement, Dialect dialect, bool confined);

// Not BEGIN or its like, nor a statement that only sets or shows a setting.
bool may_change_store(const std::string& sql, Dialect dialect);
// For a report. A tool's statement, which has no `file`, also loses the values that may be rows'.
std::string shown_sql(const std::string& sql, const std::string& file, Dialect dialect);

}  // namespace headroom::gate
