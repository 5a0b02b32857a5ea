#pragma once

#include <map>

#include "model/commands/gate.h"
#include "model/run.h"

namespace headroom::gate {

// Rows that were chosen by a filter are a share of the table, and so grow with it. Fewer than
// these may well be a handful that were named one by one.
constexpr double kLeastShare = 0.05;
constexpr double kLeastRows = 100;
constexpr double kMostOfIt = 0.5;

// The rows that a table has in production. Without a table, the largest one's.
struct ProductionRows {
  std::string table;
  double rows = 0;

  bool names(const Relation& other) const {
    return table == other.name || table == other.schema + "." + other.name;
  }
};

// What the load does with a table, and so which locks stop it.
struct TableUse {
  double rows = 0;
  bool reads = false;
  bool locks_rows = false;  // updates, deletes or selects for update
  bool writes = false;
  bool inserts = false;
  bool is_lookup = false;  // a handful of rows, here and in production alike
  std::optional<double> production_rows;
  bool locks_keys = false;  // deletes or selects for update, which a foreign key's check stops

  double growth() const { return production_rows && rows > 0 ? *production_rows / rows : 1; }

  bool is_stopped_by(ShutsOut lock) const {
    return (lock >= ShutsOut::writers && writes) || (lock >= ShutsOut::row_lockers && locks_rows) ||
           (lock == ShutsOut::readers && reads);
  }
};

using TableUses = std::map<Relation, TableUse>;

// For every table of the store, and each view that the load names.
TableUses table_uses(const Run& baseline, const GateLimits& limits,
                     const std::vector<ProductionRows>& production);

}  // namespace headroom::gate
