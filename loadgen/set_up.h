#pragma once

#include <filesystem>
#include <stop_token>

#include "db/engine.h"
#include "sql/files/defines.h"
#include "sql/migrations/folder.h"

// The user's files of SQL: --setup, --apply and --age.
namespace headroom::loadgen {

// Throws InputError, naming file and line, if `sql` acts outside its own database.
void refuse_outside(std::string_view sql, const std::string& path, int line, Dialect dialect);

// Reads the whole file without running it, so that its faults show before any long work. With
// `confined`, also refuses SQL that reaches outside the database. Throws InputError.
void check_sql_file(const MigrationPath& path, const Defines& defines, bool confined,
                    Dialect dialect);

// Runs the file in a session of its own, as psql would with ON_ERROR_STOP, or as its tool would. A
// pg_dump is then vacuumed and analysed, unless it does either itself. Grants and owners are left
// out unless there are `roles`. Returns whether it was a pg_dump. Throws InputError.
bool run_sql_file(db::Database& database, const MigrationPath& path, const Defines& defines,
                  bool confined, const std::stop_token& stop, Dialect dialect,
                  db::Roles* roles = nullptr);

// A dump without --create lacks its database's search_path. Unless a file has set one, this adds
// each schema that alone has a table or function which `load` names without one. For a load that
// has no scripts, it adds the schema of all tables, if they share one.
void infer_search_path(db::Database& database, const std::vector<std::string>& load,
                       Dialect dialect);

}  // namespace headroom::loadgen
