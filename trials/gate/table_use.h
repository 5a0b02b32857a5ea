#pragma once

#include <map>

#include "model/commands/gate.h"
#include "model/run.h"

namespace headroom::gate {

// What the load does with a table, and so which locks stop it.
struct TableUse {
  double rows = 0;
  bool reads = false;
  bool locks_rows = false;  // updates, deletes or selects for update
  bool writes = false;
  bool inserts = false;
  bool is_lookup = false;  // a handful of rows, here and in production alike

  bool is_stopped_by(ShutsOut lock) const {
    return (lock >= ShutsOut::writers && writes) || (lock >= ShutsOut::row_lockers && locks_rows) ||
           (lock == ShutsOut::readers && reads);
  }
};

using TableUses = std::map<Relation, TableUse>;

// For every table of the store, and each view that the load names.
TableUses table_uses(const Run& baseline, const GateLimits& limits);

}  // namespace headroom::gate
