#pragma once

#include <map>

#include "trials/gate/check_context.h"
#include "trials/gate/harm/harm.h"

namespace headroom::gate {

// Runs the same fixed work on fresh copies of a store, before the migration and after it.
class Arms {
 public:
  // `after` is null where the load stays the same.
  Arms(const CheckContext& context, loadgen::Workload& before, loadgen::Workload* after,
       db::Database& store, db::Database& migrated);

  // Operations of the later load have the names of their counterparts in the earlier one.
  RunPair run_pair();
  // The earlier load, on a store of the caller's.
  Run run_on(db::Database& store);
  // Empty where the statement cannot be explained.
  std::optional<PlanNode> plan_before(const std::string& sql);
  std::optional<PlanNode> plan_after(const std::string& sql);

  // Why not, where the invariants could not be checked after the migration.
  const std::string& invariants_unchecked() const { return invariants_unchecked_; }

 private:
  Run run(const trials::LoadRunner& runner, db::Database& store, bool explains = false,
          const std::function<void(db::Database&)>& on_end = {});
  std::optional<PlanNode> explain(const trials::LoadRunner& runner, db::Database& store,
                                  const std::string& sql) const;

  trials::LoadRunner before_;
  trials::LoadRunner after_;
  db::Database& store_;
  db::Database& migrated_;
  loadgen::Plan plan_;
  std::map<std::string, std::string> counterparts_;  // by the later name
  std::string invariants_unchecked_;
  int pairs_ = 0;
  std::optional<StateCounter> states_;  // empty where the next release has a load of its own
  std::pair<StateCounts, StateCounts> starts_;   // of the store, and of the migrated one
  std::map<std::string, PlanNode> plans_after_;  // by Statement::sql
};

// The run that shows what the load uses, and how fast it goes.
loadgen::Plan baseline_plan(const loadgen::Description& load, const Request& request);

// Does what the server's background maintenance would soon do for a store that was just migrated,
// so that the dead rows of a backfill do not pass for lasting harm.
void let_settle(db::Database& migrated);

}  // namespace headroom::gate
