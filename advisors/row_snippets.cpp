#include "advisors/row_snippets.h"

#include <fmt/core.h>

#include "advisors/usage.h"
#include "advisors/wording.h"

namespace headroom::advisors {

namespace {

std::string delete_some(const Run& run, const Table& table) {
  const Dialect dialect = run.server.dialect;
  const std::string name = sql_name(table.name, dialect);
  if (dialect == Dialect::mariadb)
    return fmt::format("DELETE FROM {} WHERE :expired LIMIT 1000;", name);
  if (dialect == Dialect::sqlserver) {
    return fmt::format("DELETE TOP (1000) FROM {} WITH (ROWLOCK) WHERE :expired;", name);
  }
  const bool is_sqlite = dialect == Dialect::sqlite;
  const std::vector<std::string> key = row_key(run, table);
  const std::string unkeyed = is_sqlite ? "rowid" : "tableoid, ctid";
  return fmt::format(
      "DELETE FROM {0} WHERE ({1}) IN (\n"
      "  SELECT {1} FROM {0} WHERE :expired LIMIT 1000{2});",
      name, key.empty() ? unkeyed : sql_names(key, dialect),
      is_sqlite ? "" : " FOR UPDATE SKIP LOCKED");
}

std::string lock_in_order(const std::string& table, const std::string& key, Dialect dialect) {
  if (dialect == Dialect::sqlserver) {
    return fmt::format("SELECT 1 FROM {} WITH (UPDLOCK, ROWLOCK) WHERE :wanted ORDER BY {};", table,
                       key);
  }
  return dialect == Dialect::postgres
             ? fmt::format("SELECT FROM {} WHERE :wanted ORDER BY {} FOR NO KEY UPDATE;", table,
                           key)
             : fmt::format("SELECT 1 FROM {} WHERE :wanted ORDER BY {} FOR UPDATE;", table, key);
}

}  // namespace

Snippet batched_delete(const Run& run, const Table& table) {
  return {
      "A purge job, with :expired set to the condition for rows that may go. Commit each "
      "batch, and repeat until none is left",
      delete_some(run, table)};
}

std::optional<Snippet> ordered_locking(const Run& run, const Table& table) {
  const std::vector<std::string> key = row_key(run, table);
  if (key.empty()) return std::nullopt;
  const Dialect dialect = run.server.dialect;
  return Snippet{
      "First in each such transaction, with :wanted picking every row that it will write",
      lock_in_order(sql_name(table.name, dialect), sql_names(key, dialect), dialect)};
}

}  // namespace headroom::advisors
