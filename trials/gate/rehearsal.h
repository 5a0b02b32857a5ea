#pragma once

#include "db/migration.h"
#include "trials/gate/blocking.h"
#include "trials/gate/under_load.h"

namespace headroom::gate {

// The load stood still for longer than the limit, in two runs, where no count showed why.
struct Stall {
  std::size_t step = 0;
  double ms = 0;
  bool waited_for_lock = false;  // rather than held one
};

// A migration, run once by itself and once under load.
struct Rehearsal {
  std::unique_ptr<db::Database> migrated;
  Applied quiet;  // its steps have their verdicts, and the figures of the loaded run
  bool traced = false;
  Blocking blocking;
  std::map<std::size_t, std::optional<db::SafeForm>> safe_forms;  // for each step that blocks
  std::optional<LoadedRun> loaded;  // empty where it failed without load
  std::vector<Stall> stalls;
};

Rehearsal rehearse(const CheckContext& context, const Migration& migration, const TableUses& uses,
                   bool is_first);

// It failed under load only because its own lock timeout fired, as it should.
bool gave_way(const Applied& loaded);

}  // namespace headroom::gate
