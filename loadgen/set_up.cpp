#include "loadgen/set_up.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "db/generated.h"
#include "db/require.h"
#include "sql/files/guard.h"
#include "sql/files/rights.h"
#include "sql/message.h"
#include "sql/migrations/migration_file.h"

namespace headroom::loadgen {
namespace {

// The first query of every pg_dump.
constexpr std::string_view kStartOfDump = "SELECT pg_catalog.set_config('search_path', '', false)";

// A dump has no visibility map and seldom statistics, while the store that it was taken from has.
void settle_after_dump(db::Session& session, const std::stop_token& stop) {
  const db::Result tables = db::require(
      session, "list the dump's tables",
      "SELECT 'VACUUM ANALYZE ' || oid::regclass FROM pg_catalog.pg_class"
      " WHERE relkind IN ('r', 'p', 'm') AND NOT relispartition AND relpersistence <> 't'"
      " AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')");
  std::vector<std::string> steps;
  steps.reserve(tables.rows.size());
  for (const db::Row& row : tables.rows) steps.push_back(row.front().value_or(""));
  db::build(session, steps, stop);
}

// True where that leaves nothing to send. A role outlives its store, so a second store finds it
// made.
bool take_rights(const std::string& sql, Dialect dialect, db::Session& session, db::Roles* roles) {
  const Rights rights = rights_in(sql, dialect);
  if (!roles || rights == Rights::elsewhere) return rights >= Rights::grants;
  if (rights == Rights::names_roles) roles->create_missing(session, sql);
  if (rights != Rights::grants && rights != Rights::creates_role) return false;
  roles->send_if_possible(session, sql);
  return true;
}

}  // namespace

void refuse_outside(std::string_view sql, const std::string& path, int line, Dialect dialect) {
  if (const std::optional<std::string> reach = reaches_outside(sql, dialect)) {
    throw InputError(
        fmt::format("{}:{}: {} reaches outside the database that Headroom creates, so it is "
                    "refused under --target",
                    path, line, *reach));
  }
}

void check_sql_file(const MigrationPath& path, const Defines& defines, bool confined,
                    Dialect dialect) {
  // A pipe can be read only once.
  if (std::error_code unknown; std::filesystem::is_fifo(path.path, unknown)) return;
  MigrationFile file(path, {.dialect = dialect, .defines = defines, .allows_gexec = true});
  while (const std::optional<SqlCommand> command = file.next()) {
    if (confined && rights_in(command->sql, dialect) < Rights::grants)
      refuse_outside(command->sql, command->path, command->line, dialect);
  }
}

void run_sql_file(db::Database& database, const MigrationPath& path, const Defines& defines,
                  bool confined, const std::stop_token& stop, Dialect dialect, db::Roles* roles) {
  const auto session = db::open_session(database);
  MigrationFile file(path, {.dialect = dialect, .defines = defines, .allows_gexec = true});
  const auto next_rows = [&](std::string& chunk) {
    if (stop.stop_requested()) throw Interrupted();
    return file.read_copy_data(chunk);
  };
  bool is_raw_dump = false;
  while (const std::optional<SqlCommand> command = file.next()) {
    if (take_rights(command->sql, dialect, *session, roles)) continue;
    const auto admit = [&](const std::string& sql) {
      if (confined) refuse_outside(sql, command->path, command->line, dialect);
    };
    admit(command->sql);
    if (command->sql.starts_with(kStartOfDump)) is_raw_dump = true;
    // Counts that arrived later would pass for changes since the ANALYZE.
    const std::string verb = lower_case(command->sql.substr(0, 6));
    if (verb == "vacuum" || verb == "analyz" || verb == "analys") {
      session->publish_counters();
      is_raw_dump = false;
    }
    const db::Result result = command->copies_from_stdin
                                  ? session->bulk_load(command->sql, next_rows)
                                  : db::run_as_psql(*session, command->sql, stop, admit);
    if (result.ok()) continue;
    const std::string message =
        fmt::format("{}:{}: {}", command->path, command->line, shown_error(*result.failure));
    if (session->broken()) throw MeasureError(message);
    throw InputError(message);
  }
  if (session->in_transaction()) {
    throw InputError(path.path.string() + ": it ends inside a transaction. Add a COMMIT.");
  }
  session->publish_counters();
  if (is_raw_dump) settle_after_dump(*session, stop);
}

}  // namespace headroom::loadgen
