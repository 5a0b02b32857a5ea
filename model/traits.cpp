#include "model/traits.h"

#include <algorithm>

namespace headroom {
namespace {

constexpr Traits traits_for(Dialect d) {
  constexpr auto words = by_dialect<std::string_view>;
  constexpr bool yes = true;
  constexpr bool no = false;
  // PostgreSQL, MariaDB, MySQL, SQLite, SQL Server
  return {.product = words(d, "PostgreSQL", "MariaDB", "MySQL", "SQLite", "SQL Server"),
          .log = words(d, "WAL", "redo log", "redo log", "journal", "transaction log"),
          .log_heading = words(d, "WAL", "Log", "Log", "Log", "Log"),
          .client = words(d, "psql -v ON_ERROR_STOP=1 -d STORE -f", "mariadb STORE <",
                          "mysql STORE <", "sqlite3 -bail STORE <", "sqlcmd -b -I -d STORE -i"),
          .warning = words(d, "", "", "", "",
                           "The SQL Server engine was built from Microsoft's documentation, and "
                           "has not yet run against a server. Read its advice before you act on "
                           "it."),
          .schemas = holds_in(d, yes, no, no, no, yes),
          // SQL Server's filtered index fails the writes of a client with other SET options.
          .partial_indexes = holds_in(d, yes, no, no, yes, no),
          .included_columns = holds_in(d, yes, no, no, no, yes),
          .expression_indexes = holds_in(d, yes, no, no, yes, no),
          .null_order = holds_in(d, yes, no, no, no, no),
          .pattern_indexes = holds_in(d, yes, no, no, no, no),
          .index_methods = holds_in(d, yes, no, no, no, no),
          .planner_settings = holds_in(d, yes, no, no, no, no),
          .clustered_keys = holds_in(d, no, yes, yes, no, yes),
          .indexes_foreign_keys = holds_in(d, no, yes, yes, no, no),
          // innodb_fill_factor affects only the building of an index.
          .fill_factor = holds_in(d, yes, no, no, no, yes),
          .heap_only_updates = holds_in(d, yes, no, no, no, no),
          .vacuum = holds_in(d, yes, no, no, no, no),
          .row_versions = holds_in(d, yes, yes, yes, no, yes),
          .invalid_indexes = holds_in(d, yes, no, no, no, no),
          .gap_locks = holds_in(d, no, yes, yes, no, no),
          .row_locks = holds_in(d, yes, yes, yes, no, yes),
          .server = holds_in(d, yes, yes, yes, no, yes),
          .pgbouncer = holds_in(d, yes, no, no, no, no),
          .limits_writes = holds_in(d, no, yes, yes, no, no),
          .persists_settings = holds_in(d, no, no, yes, no, no),
          .work_in_rows = holds_in(d, no, yes, yes, no, no),
          .times_commits = holds_in(d, no, yes, yes, yes, yes),
          .counts_log = holds_in(d, yes, no, no, no, no),
          .counts_cascades = holds_in(d, yes, no, no, yes, yes),
          .counts_index_use = holds_in(d, yes, no, yes, yes, yes),
          .counts_per_opening = holds_in(d, no, no, no, no, yes),
          .shows_data_waits = holds_in(d, yes, no, no, yes, yes),
          .shows_sizes = holds_in(d, yes, yes, yes, no, yes),
          .logs_events = holds_in(d, yes, no, no, no, no),
          .relays_tools = holds_in(d, yes, no, no, no, no),
          .stands_in = holds_in(d, yes, no, no, no, no)};
}

constexpr auto kTraits = [] {
  std::array<Traits, kDialects.size()> all;
  std::ranges::transform(kDialects, all.begin(), traits_for);
  return all;
}();

}  // namespace

const Traits& traits_of(Dialect dialect) { return kTraits.at(static_cast<std::size_t>(dialect)); }

}  // namespace headroom
