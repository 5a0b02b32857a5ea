#include "model/traits.h"

namespace headroom {
namespace {

constexpr Traits kPostgres{.product = "PostgreSQL",
                           .log = "WAL",
                           .client = "psql -v ON_ERROR_STOP=1 -d STORE -f",
                           .partial_indexes = true,
                           .included_columns = true,
                           .expression_indexes = true,
                           .null_order = true,
                           .fill_factor = true,
                           .heap_only_updates = true,
                           .vacuum = true,
                           .row_versions = true,
                           .invalid_indexes = true,
                           .row_locks = true,
                           .server = true};

// innodb_fill_factor affects only the building of an index.
constexpr Traits kMariadb{.product = "MariaDB",
                          .log = "redo log",
                          .client = "mariadb STORE <",
                          .clustered_keys = true,
                          .indexes_foreign_keys = true,
                          .row_versions = true,
                          .gap_locks = true,
                          .row_locks = true,
                          .server = true,
                          .work_in_rows = true,
                          .times_commits = true};

constexpr Traits kSqlite{.product = "SQLite",
                         .log = "journal",
                         .client = "sqlite3 -bail STORE <",
                         .partial_indexes = true,
                         .expression_indexes = true,
                         .times_commits = true};

constexpr Traits kSqlServer{.product = "SQL Server",
                            .log = "transaction log",
                            .client = "sqlcmd -b -I -d STORE -i",
                            // A filtered index fails the writes of a client with other SET options.
                            .partial_indexes = false,
                            .included_columns = true,
                            .clustered_keys = true,
                            .fill_factor = true,
                            .row_versions = true,
                            .row_locks = true,
                            .server = true,
                            .times_commits = true};

}  // namespace

const Traits& traits_of(Dialect dialect) {
  switch (dialect) {
    case Dialect::mariadb:
      return kMariadb;
    case Dialect::sqlite:
      return kSqlite;
    case Dialect::sqlserver:
      return kSqlServer;
    default:
      return kPostgres;
  }
}

}  // namespace headroom
