#pragma once

#include <list>
#include <memory>

#include "trials/runner/load_runner.h"

namespace headroom::trials {

// Where clones cost only what changes in them, a change is made once, and its runs start from that.
// It keeps the few that are likeliest to be wanted again. Both arguments must outlive it.
class BuiltChanges {
 public:
  struct Built {
    std::vector<std::string> sql;
    std::unique_ptr<db::Database> store;
    double apply_ms = 0;
    std::optional<double> work;  // as rehearsed, until a trial uses it
  };

  BuiltChanges(const LoadRunner& runner, db::Database& store) : runner_(runner), store_(store) {}

  // Null where it is better made anew on each copy. It lasts until the next call. Throws
  // ChangeFailed. One that `rewrites` a table takes the room of all the others.
  Built* find(const std::vector<std::string>& sql, bool rewrites = false);

 private:
  void make_room();

  const LoadRunner& runner_;
  db::Database& store_;
  std::list<Built> built_;  // the last used first
};

}  // namespace headroom::trials
