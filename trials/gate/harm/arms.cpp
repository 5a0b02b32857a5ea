#include "trials/gate/harm/arms.h"

#include <algorithm>

#include "base/error.h"
#include "trials/runner/run_length.h"

namespace headroom::gate {
namespace {

using namespace std::chrono_literals;

constexpr Duration kScenarioLength = 4s;  // on the scenario's clock, which skips idle time
constexpr std::uint64_t kEnoughPasses = 1000;
constexpr std::uint64_t kFewestPasses = 3;  // that can be compared

loadgen::Plan pair_plan(const CheckContext& context) {
  const loadgen::Description& load = context.runner.load();
  loadgen::Plan plan = trials::trial_plan(trials::TrialKind::counted, load, context.baseline);
  plan.parts = 1;
  plan.fewest_passes = kFewestPasses;
  plan.runs_everything = true;
  if (!load.counts_passes) {
    plan.duration = context.request.duration.value_or(kScenarioLength);
    plan.warm_up = 500ms;
    return plan;
  }
  if (load.is_log) return plan;
  // Enough that the rarest operation still runs some twenty times.
  double all = 0;
  double rarest = 0;
  for (const Operation& operation : context.baseline.operations) {
    if (operation.background || operation.weight * static_cast<double>(operation.ok) < 1) continue;
    const auto ok = static_cast<double>(operation.ok);
    rarest = all == 0 ? ok : std::min(rarest, ok);
    all += ok;
  }
  const auto wanted = static_cast<std::uint64_t>(20 * ratio(all, rarest));
  plan.passes =
      std::min(*plan.passes,
               std::max({kEnoughPasses, wanted, trials::passes_for_branches(context.baseline)}));
  // A session's first calls read the catalog, and the first reads of changed rows tidy them up.
  plan.warm_up_passes = *plan.passes / 10;
  plan.duration = 3s;  // ends a run that the migration has made crawl
  return plan;
}

// Scripts of the same name belong together, and the rest by their order.
std::map<std::string, std::string> counterparts(std::vector<std::string> before,
                                                const std::vector<std::string>& after) {
  std::vector<std::string> renamed;
  for (const std::string& name : after) {
    if (std::erase(before, name) == 0) renamed.push_back(name);
  }
  std::map<std::string, std::string> names;
  for (std::size_t n = 0; n < std::min(before.size(), renamed.size()); ++n) {
    names[renamed[n]] = before[n];
  }
  return names;
}

}  // namespace

Arms::Arms(const CheckContext& context, loadgen::Workload& before, loadgen::Workload* after,
           db::Database& store, db::Database& migrated)
    : before_(context.runner.engine(), before, {}, context.runner.stop()),
      after_(context.runner.engine(), after ? *after : before, {}, context.runner.stop()),
      store_(store),
      migrated_(migrated),
      plan_(pair_plan(context)),
      counterparts_(counterparts(before_.load().operations, after_.load().operations)) {
  if (context.baseline.load.replay) counterparts_.clear();  // a log's operations have no order
  if (!after) states_.emplace(context.baseline);
}

Run Arms::run(const trials::LoadRunner& runner, db::Database& store, bool explains,
              const std::function<void(db::Database&)>& on_end) {
  try {
    if (!explains) return runner.run_copy(store, {}, plan_, on_end);
    const auto copy = store.clone();
    Run run = runner.observe(*copy, plan_, true);
    on_end(*copy);
    return run;
  } catch (const MeasureError& error) {
    // The invariants' own queries may name what the migration has removed.
    if (runner.stopped() || !plan_.checks_invariants || runner.load().counts_passes) throw;
    plan_.checks_invariants = false;
    invariants_unchecked_ = error.what();
    return runner.run_copy(store, {}, plan_, on_end);
  }
}

RunPair Arms::run_pair() {
  const auto count_into = [&](StateCounts& counts, const StateCounts& start) {
    return [&](db::Database& copy) {
      if (states_) counts = gains(start, states_->count(copy));
    };
  };
  if (states_ && pairs_ == 0) starts_ = {states_->count(store_), states_->count(migrated_)};
  RunPair pair;
  pair.before = before_.run_copy(store_, {}, plan_, count_into(pair.gains_before, starts_.first));
  // There is a second pair only where the first showed harm, which will want its plans.
  pair.after = run(after_, migrated_, ++pairs_ == 2, count_into(pair.gains_after, starts_.second));
  const auto rename = [&](std::string& name) {
    if (counterparts_.contains(name)) name = counterparts_.at(name);
  };
  for (Operation& operation : pair.after.operations) rename(operation.name);
  for (Statement& statement : pair.after.statements) {
    std::ranges::for_each(statement.operations, rename);
    if (statement.plan) plans_after_[statement.sql] = *statement.plan;
  }
  return pair;
}

Run Arms::run_on(db::Database& store) { return run(before_, store); }

std::optional<PlanNode> Arms::explain(const trials::LoadRunner& runner, db::Database& store,
                                      const std::string& sql) const {
  loadgen::Plan plan = plan_;
  plan.checks_invariants = false;
  plan.warm_up_passes = 0;
  if (plan.passes) plan.passes = *plan.passes / 4 + 1;
  const trials::Sample sample = runner.sample(store, {}, plan, {.plan_for = sql});
  const trials::Sample::Class* ran = sample.find(sql);
  return ran ? ran->plan : std::nullopt;
}

std::optional<PlanNode> Arms::plan_before(const std::string& sql) {
  return explain(before_, store_, sql);
}

std::optional<PlanNode> Arms::plan_after(const std::string& sql) {
  return plans_after_.contains(sql) ? plans_after_.at(sql) : explain(after_, migrated_, sql);
}

loadgen::Plan baseline_plan(const loadgen::Description& load, const Request& request) {
  loadgen::Plan plan{.fewest_passes = kFewestPasses,
                     .runs_everything = true,
                     .sets_flaws_aside = true,
                     .skips_idle_time = true,
                     .checks_invariants = true};
  if (load.is_log) {
    plan.skips_idle_time = !load.has_own_length;
    plan.excerpt = load.has_own_length ? *load.length : 4s;
    plan.duration = *plan.excerpt + 15s;
  } else if (!load.counts_passes) {
    plan.duration = request.duration.value_or(kScenarioLength);
    plan.warm_up = 0s;
  } else if (load.has_own_length) {
    plan.skips_idle_time = false;
  } else {
    plan.duration = 2s;
    plan.passes = kEnoughPasses;
  }
  return plan;
}

void let_settle(db::Database& migrated) {
  const auto probes = migrated.probes();
  probes->await_closed_sessions();
  probes->run_due_maintenance();
}

}  // namespace headroom::gate
