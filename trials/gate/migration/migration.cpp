#include "trials/gate/migration/migration.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "loadgen/set_up.h"
#include "sql/files/guard.h"
#include "sql/files/limits.h"
#include "sql/files/rights.h"
#include "sql/mask.h"
#include "sql/tokens.h"

namespace headroom::gate {
namespace {

constexpr std::size_t kMostStatements = 20'000;

void read_file(const MigrationPath& path, const Reading& reading, std::size_t& bytes,
               Migration& migration) {
  MigrationFile file(path, reading);
  while (std::optional<SqlCommand> command = file.next()) {
    MigrationStatement& statement = migration.statements.emplace_back(
        MigrationStatement{command->path, command->line, command->sql});
    const auto count = [&](std::size_t more) {
      bytes += more;
      if (bytes <= kMaxMigrationBytes && migration.statements.size() <= kMostStatements) return;
      throw InputError(fmt::format("{}:{}: a migration may have at most {} statements and {}",
                                   statement.file, statement.line, format_number(kMostStatements),
                                   format_bytes(kMaxMigrationBytes)));
    };
    // On the user's server, grants are not sent.
    if (rights_in(statement.sql, reading.dialect) < Rights::grants)
      refuse_reach(statement, reading.dialect, migration.confined);
    count(statement.sql.size());
    if (command->copies_from_stdin) statement.copy_data.emplace();
    for (std::string chunk; file.read_copy_data(chunk); count(chunk.size()))
      *statement.copy_data += chunk;
  }
  if (!file.is_mixed()) return;
  migration.remarks.push_back(fmt::format(
      "{} has a statement that cannot run in a transaction, so each of its statements committed by "
      "itself. By default {} may refuse such a mixture: {}.",
      path.path.string(), path.convention->name, path.convention->how_to_opt_out));
}

}  // namespace

Migration read_migration(const std::vector<MigrationPath>& files, const Reading& reading,
                         bool confined) {
  constexpr std::size_t kMostNamed = 3;
  Migration migration{
      .dialect = reading.dialect, .confined = confined, .convention = files.at(0).convention};
  const bool is_wrapped = reading.single_transaction && !migration.convention->wraps;
  migration.remarks.push_back(
      is_wrapped ? "Run with one transaction for each file, as --single-transaction asks."
                 : fmt::format("Run as {} (--convention {}).", migration.convention->summary,
                               migration.convention->name));
  std::vector<std::string> names;
  std::size_t bytes = 0;
  for (const MigrationPath& file : files) {
    read_file(file, reading, bytes, migration);
    names.push_back(file.path);
  }
  migration.label = files.size() > kMostNamed ? format_count(files.size(), "file") : joined(names);
  return migration;
}

void refuse_reach(const MigrationStatement& statement, Dialect dialect, bool confined) {
  if (confined) loadgen::refuse_outside(statement.sql, statement.file, statement.line, dialect);
  const std::string reach = reaches_outside(statement.sql, dialect).value_or("");
  for (const char* link : {"CREATE SERVER", "REPLACE SERVER", "ALTER SERVER", "CREATE SUBSCRIPTION",
                           "ALTER SUBSCRIPTION", "dblink", "ENGINE="}) {
    if (!reach.starts_with(link)) continue;
    throw InputError(fmt::format("{}:{}: {} leads to a database that is not ours, so it is refused",
                                 statement.file, statement.line, reach));
  }
}

bool may_change_store(const std::string& sql, Dialect dialect) {
  return !controls_transaction(sql, dialect) &&
         !token_at(scan(sql, dialect), 0).is_any({"set", "reset", "show"});
}

std::string shown_sql(const std::string& sql, const std::string& file, Dialect dialect) {
  const bool may_hold_rows = file.empty() && token_at(scan(sql, dialect), 0)
                                                 .is_any({"insert", "update", "delete", "merge",
                                                          "select", "with", "call"});
  return may_hold_rows ? normalize(sql, dialect) : without_secrets(sql, dialect);
}

}  // namespace headroom::gate
