#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/dialect.h"
#include "sql/files/defines.h"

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
  // Grants and changes of owner, which are not sent, by the place of the statement after them.
  std::multimap<std::size_t, MigrationStatement> left_out;
};

enum class Direction { up, down };

// The files that these paths name, in the order to run them. A folder gives its files for that
// direction. Names that do not all have a version keep the order given. Throws InputError.
std::vector<std::filesystem::path> in_running_order(const std::vector<std::string>& paths,
                                                    Direction direction);

struct Reading {
  Dialect dialect{};
  Defines defines;
  bool single_transaction = false;
  bool confined = false;
  Direction direction = Direction::up;  // which half to take of a file that holds both
};

// Throws InputError.
Migration read_migration(const std::vector<std::filesystem::path>& files, const Reading& reading);

// Throws InputError for SQL that leads to another server and, if `confined`, for any that reaches
// outside the database.
void refuse_reach(const MigrationStatement& statement, Dialect dialect, bool confined);

// BEGIN, COMMIT and their like.
bool controls_transaction(const std::string& sql, Dialect dialect);
// Neither that, nor one that only sets or shows a setting.
bool may_change_store(const std::string& sql, Dialect dialect);
// For a report. A tool's statement, which has no `file`, also loses the values that may be rows'.
std::string shown_sql(const std::string& sql, const std::string& file, Dialect dialect);

}  // namespace headroom::gate
