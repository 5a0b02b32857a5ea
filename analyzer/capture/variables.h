#pragma once

#include <deque>
#include <string>
#include <vector>

#include "analyzer/capture/clusters.h"
#include "analyzer/capture/value_sources.h"

namespace headroom::capture {

// One value of a real transaction, wherever that transaction repeats it.
struct Variable {
  struct Mention {
    std::size_t step = 0;
    std::size_t slot = 0;
    const Use* use = nullptr;
    const SlotValues* seen = nullptr;
  };

  db::Value value;
  bool is_number = false;
  std::size_t count = 1;  // above 1, it is a list of keys
  std::vector<Mention> mentions;
  std::string argument;  // a literal or a :name, once its source is known

  // The mention that tells most: the first that has a column.
  const Mention& main() const;
  bool varies() const;
  bool is_settled() const { return !argument.empty(); }
};

// Variables that must be those of one row of a table.
struct RowNeed {
  const db::SourceTable* table = nullptr;
  std::vector<std::pair<std::string, Variable*>> columns;
  std::size_t step = 0;
  Use::Role role = Use::Role::equals;
  const KeyedRow* keyed = nullptr;  // where the step writes it by its key
  bool is_parent = false;           // a foreign key needs it
};

// The variables of a cluster's steps. Those that need no row of the store are settled.
struct Variables {
  Variables(const Cluster& cluster, Knowledge& known, ValueSources& sources);

  std::vector<Slotted> statements;                           // by step
  std::vector<std::vector<std::vector<Variable*>>> by_slot;  // by step, slot and item
  std::deque<Variable> all;
  std::vector<RowNeed> rows;
  // Inserted rows, each with a unique key that nothing makes new.
  std::vector<RowNeed> clashing;
  bool has_new_keys = false;
};

}  // namespace headroom::capture
