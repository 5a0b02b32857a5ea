#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/commands/gate.h"
#include "model/report.h"
#include "trials/gate/migration/migration.h"
#include "trials/gate/migration/runner.h"
#include "trials/gate/table_use.h"
#include "trials/runner/load_runner.h"

namespace headroom::gate {

// The load before the migration and, where the application changes too, the load after it.
struct Loads {
  std::shared_ptr<loadgen::Workload> before;
  std::shared_ptr<loadgen::Workload> after;  // null where it is the same
};

// A query whose every row is a violation.
struct Invariant {
  std::string file;
  std::string sql;
};

// What the user asks of `check`.
struct Request {
  Migration migration;
  std::optional<Migration> rollback;
  std::shared_ptr<loadgen::Workload> load_after;  // null where the load stays the same
  GateLimits limits;
  std::vector<ProductionRows> production_rows;
  std::vector<Invariant> invariants;
  std::optional<Duration> duration;  // of a scenario's runs
  bool has_own_rate = false;
  std::string role;  // the scheduler's, where the user has named it
  double scale = 1;
  std::function<Loads(double)> at_scale;  // null where the set-up takes no :scale
};

// What every part of one check works with.
struct CheckContext {
  const Request& request;
  const trials::LoadRunner& runner;
  db::Database& store;  // as it is before the migration
  const Run& baseline;
  Report& report;
  Gate& gate;
  std::vector<std::string>& doubts;  // clauses, each of which rules out a pass

  // On `copy`, without load.
  Applied migrate(db::Database& copy, const Migration& migration, RunOptions options = {}) const {
    options.limit = from_ms(request.limits.migration_ms);
    return run_migration(copy, migration, options, runner.stop());
  }
};

// A finding at a step, with the step's place before its summary, and its SQL.
Finding finding_at(const MigrationStep& step, const char* rule, Subject subject,
                   const std::string& summary);

// For a migration that did not run to its end. `when` starts a clause: "under load, ".
Finding finding_of(const Applied& applied, const GateLimits& limits, std::string_view when = "");

// For a report.
std::vector<MigrationStep> shown_steps(std::vector<MigrationStep> steps);

// The violations of each of the user's invariants.
std::vector<InvariantCheck> check_invariants(db::Database& database,
                                             const std::vector<Invariant>& invariants);

// Of the first `count` steps, the last one that changes the store and has one of `names`. Earlier
// names count for more. Failing that, the last that changes the store.
std::size_t step_naming(const std::vector<MigrationStep>& steps, std::size_t count,
                        const std::vector<std::string>& names);

// The names in a statement, with those that a server's message about it quotes first.
std::vector<std::string> names_in(const std::string& sql, const std::string& message,
                                  const Catalog& catalog);

// As masked_message, but a missing column keeps its name where `before` has one of that name.
std::string shown_message(std::string_view message, const Catalog& before);

}  // namespace headroom::gate
