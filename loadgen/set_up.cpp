#include "loadgen/set_up.h"

#include <set>

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "db/generated.h"
#include "db/require.h"
#include "sql/files/guard.h"
#include "sql/files/rights.h"
#include "sql/message.h"
#include "sql/migrations/migration_file.h"
#include "sql/tokens.h"

namespace headroom::loadgen {

const EmbeddedFiles& set_up_queries();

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

// Follows a file's statements, to tell a pg_dump and its parts.
class DumpWatch {
 public:
  explicit DumpWatch(Dialect dialect) : dialect_(dialect) {}

  void see(const SqlCommand& command) {
    if (command.sql.starts_with(kStartOfDump)) is_dump_ = is_clearing_ = true;
    if (command.copies_from_stdin || command.sql.starts_with("CREATE ") ||
        command.sql.starts_with("INSERT ")) {
      is_clearing_ = false;
    }
  }

  bool is_dump() const { return is_dump_; }

  // With --clean, a dump first drops all that it is about to create. And on a server whose roles
  // are not ours to create, a policy may be for a role that nobody has.
  bool excuses(const std::string& sql, const Failure& failure) const {
    constexpr std::string_view kUndefinedObject = "42704";
    TokenCursor tokens(sql, dialect_);
    if (is_clearing_)
      return tokens.skip("drop") || (tokens.skip("alter") && tokens.skip_to({"drop"}));
    return is_dump_ && failure.code == kUndefinedObject &&
           (tokens.skip("create policy") || tokens.skip("comment on policy"));
  }

 private:
  Dialect dialect_;
  bool is_dump_ = false;
  bool is_clearing_ = false;
};

std::set<std::string> names_without_schema(const std::vector<std::string>& load, Dialect dialect) {
  std::set<std::string> names;
  for (const std::string& text : load) {
    const std::vector<Token> tokens = scan(text, dialect);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Token& before = token_at(tokens, at - 1);
      const Token& next = token_at(tokens, at + 1);
      if (!tokens[at].is_name() || before.is(".") || next.is(".")) continue;
      if (before.is_any({"from", "join", "update", "into", "table", "only", "using"}) ||
          next.is("("))
        names.insert(tokens[at].value());
    }
  }
  return names;
}

// True where that leaves nothing to send. A role outlives its store, so a second store finds it
// made.
bool take_rights(const std::string& sql, Dialect dialect, db::Session& session,
                 db::Database& database, db::Roles* roles) {
  const Rights rights = rights_in(sql, dialect);
  if (rights == Rights::names_roles) {
    if (const auto of_server = database.roles()) of_server->create_missing(session, sql);
  }
  if (!roles || rights == Rights::elsewhere) return rights >= Rights::grants;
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

bool run_sql_file(db::Database& database, const MigrationPath& path, const Defines& defines,
                  bool confined, const std::stop_token& stop, Dialect dialect, db::Roles* roles) {
  const auto session = db::open_session(database);
  MigrationFile file(path, {.dialect = dialect, .defines = defines, .allows_gexec = true});
  const auto next_rows = [&](std::string& chunk) {
    if (stop.stop_requested()) throw Interrupted();
    return file.read_copy_data(chunk);
  };
  DumpWatch dump(dialect);
  bool is_raw_dump = false;
  while (const std::optional<SqlCommand> command = file.next()) {
    if (take_rights(command->sql, dialect, *session, database, roles)) continue;
    const auto admit = [&](const std::string& sql) {
      if (confined) refuse_outside(sql, command->path, command->line, dialect);
    };
    admit(command->sql);
    if (command->sql.starts_with(kStartOfDump)) is_raw_dump = true;
    dump.see(*command);
    // Counts that arrived later would pass for changes since the ANALYZE.
    const std::string verb = lower_case(command->sql.substr(0, 6));
    if (verb == "vacuum" || verb == "analyz" || verb == "analys") {
      session->publish_counters();
      is_raw_dump = false;
    }
    const db::Result result = command->copies_from_stdin
                                  ? session->bulk_load(command->sql, next_rows)
                                  : db::run_as_psql(*session, command->sql, stop, admit);
    if (result.ok() || (!session->broken() && dump.excuses(command->sql, *result.failure)))
      continue;
    const std::string message =
        fmt::format("{}:{}: {}", command->path, command->line, shown_error(*result.failure));
    if (session->broken()) throw MeasureError(message);
    throw InputError(message);
  }
  if (session->in_transaction()) {
    throw InputError(
        path.path.string() +
        ": it ends inside a transaction. Add a COMMIT, unless it is a dump that was cut off.");
  }
  session->publish_counters();
  if (is_raw_dump) settle_after_dump(*session, stop);
  return dump.is_dump();
}

void infer_search_path(db::Database& database, const std::vector<std::string>& load,
                       Dialect dialect) {
  const std::set<std::string> names = names_without_schema(load, dialect);
  const auto session = db::open_session(database);
  const db::Result found = db::require(*session, "look for the load's tables",
                                       std::string(set_up_queries().at("search_path.sql")),
                                       {joined({names.begin(), names.end()}, "\n")});
  for (const db::Row& row : found.rows)
    db::require(*session, "set the search_path", row.at(0).value_or(""));
}

}  // namespace headroom::loadgen
