#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/dialect.h"
#include "model/failure.h"
#include "model/relation.h"

// What the statements of a migration did, in terms that no engine owns. Tables go by the names
// that they had before the migration, and partitions are added up under their root table.
namespace headroom {

// Whom a lock keeps waiting. Each level includes those before it.
enum class ShutsOut { nobody, writers, row_lockers, readers };

struct HeldLock {
  Relation table;
  std::string mode;  // as the engine calls it: "ACCESS EXCLUSIVE"
  ShutsOut shuts_out = ShutsOut::nobody;

  bool operator==(const HeldLock&) const = default;
};

struct TableWork {
  Relation table;
  bool rewritten = false;
  double indexes_built = 0;
  double whole_scans = 0;
  double rows_read = 0;
  double rows_inserted = 0;
  double rows_locked = 0;  // updated, deleted or selected for update
  // Set where the statement commits as it goes: the most rows that it held locked at one time.
  std::optional<double> largest_batch;
  double rows_pinned = 0;  // others, that a foreign key keeps from DELETE and FOR UPDATE
};

struct MigrationStep {
  std::string file;  // empty for a statement that the user's tool sent
  int line = 0;      // or its place among the tool's statements, from 1
  std::string sql;
  Dialect dialect{};    // not stored
  int transaction = 0;  // steps that share one have the same number
  double ms = 0;        // without load
  std::optional<Failure> failure;
  // Of a tool: its own name for this part of its work, and its time until its next statement.
  std::string revision;
  double tool_ms = 0;

  // From the engine's probes.
  std::vector<HeldLock> locks;  // the strongest on each table, at its end; also earlier steps'
  std::vector<TableWork> work;
  bool has_lock_timeout = false;
  std::string unseen;  // what the probes could not see of it, as a clause; mostly empty

  bool blocks = false;  // our verdict

  // Under load. Empty where it did not get that far.
  std::optional<double> loaded_ms;
  std::optional<double> stall_ms;  // the longest that a statement of the load waited meanwhile
  bool held_up_load = false;       // the server showed the load waiting for its locks
};

}  // namespace headroom
