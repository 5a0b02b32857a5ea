#pragma once

#include <map>
#include <string>
#include <vector>

#include "db/engine.h"
#include "model/run.h"

// What a run does to the rows' states. A load can succeed in every statement and still get nothing
// done, as when a trigger or a policy swallows its writes.
namespace headroom::gate {

struct State {
  std::string column;        // with its table; or only a table, whose rows the load adds and reads
  db::Value value;           // of a column with many values, only whether it is set, or lies ahead
  bool is_checksum = false;  // it stands for all of the column's values, and has no rows

  auto operator<=>(const State&) const = default;
};

using StateCounts = std::map<State, double>;  // rows

class StateCounter {
 public:
  // For the columns that the load filters on or sets, in the tables that it writes.
  explicit StateCounter(const Run& baseline);

  // Leaves out the columns that are gone.
  StateCounts count(db::Database& database) const;

 private:
  void add(const Access& access, const Catalog& catalog);

  std::map<State, std::string> queries_;
};

// For each state of `end`'s columns, the rows that it has gained since `start`.
StateCounts gains(const StateCounts& start, StateCounts end);

}  // namespace headroom::gate
