#pragma once

#include <string_view>

#include "model/dialect.h"

namespace headroom {

// What an engine can do and how it stores rows, as far as advice depends on that.
struct Traits {
  std::string_view product;      // for people
  std::string_view log;          // its word for what a commit flushes
  std::string_view log_heading;  // the same, above a column
  // The command that runs a file of SQL and stops at an error, up to the file's name.
  std::string_view client;
  std::string_view warning;  // said wherever the engine is used; mostly empty

  bool schemas = false;  // otherwise a table's schema is its database
  bool partial_indexes = false;
  bool included_columns = false;
  bool expression_indexes = false;
  bool null_order = false;        // an index can put NULLs first or last
  bool pattern_indexes = false;   // a prefix LIKE needs an index in the C collation
  bool index_methods = false;     // it has GIN, GiST and BRIN
  bool planner_settings = false;  // extended statistics, and settings for one database
  // A table's rows lie in its primary key, whose columns every other index holds.
  bool clustered_keys = false;
  bool indexes_foreign_keys = false;  // by itself, and refuses to drop such an index
  bool fill_factor = false;           // room can be left in a table's pages for updates
  bool heap_only_updates = false;
  bool vacuum = false;           // dead rows stay until a vacuum, which can be tuned
  bool row_versions = false;     // an old snapshot keeps dead rows from being removed
  bool invalid_indexes = false;  // a failed build can leave one behind
  bool gap_locks = false;        // a locking read also keeps inserts out of the range
  bool row_locks = false;        // false where one writer locks the whole store
  bool server = false;           // false where the engine runs inside its client
  bool pgbouncer = false;
  bool limits_writes = false;      // DELETE takes a LIMIT
  bool persists_settings = false;  // SET PERSIST changes one at once, and overrides my.cnf

  bool work_in_rows = false;        // Work::buffers counts rows handled, and not pages alone
  bool times_commits = false;       // a write's time includes the flush of its commit
  bool counts_log = false;          // always, for each statement
  bool counts_cascades = false;     // among a table's deletes
  bool counts_index_use = false;    // under its default settings
  bool counts_per_opening = false;  // they start again whenever the database closes by itself
  bool shows_data_waits = false;    // a session is seen to wait for a data file
  bool shows_sizes = false;         // without our reading every page
  // Its log has errors, sessions and parameters, and can be replayed. Otherwise it is a slow log.
  bool logs_events = false;
  bool relays_tools = false;  // we can stand between it and a migration tool
  bool stands_in = false;     // users of the other engines model their store on it
};

const Traits& traits_of(Dialect dialect);

}  // namespace headroom
