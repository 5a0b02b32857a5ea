#pragma once

#include <string>

namespace headroom {

// What an engine collects for the rules. Each rule says which of these it needs.
enum class Evidence {
  catalog,
  statements,
  nested_statements,  // inside functions, triggers and foreign keys
  plans,
  sessions,
  locks,         // and the transactions that hold them
  writes,        // which a standby does not show
  rows_changed,  // since a table's statistics
  column_statistics,
  sequences,
  foreign_keys,
  index_definitions,
  index_use,
  index_pages,
  table_pages,
  wanted_indexes,  // by the optimiser
  connections,
  timeouts,
  settings,
  waits,
  files,  // their sizes, and the time spent on them
};

// Evidence that could not be collected. The reason is a sentence, with the way to get it.
struct Unseen {
  Evidence evidence;
  std::string reason;
};

}  // namespace headroom
