#include "trials/gate/gate.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "sql/abridge.h"
#include "trials/gate/blocks.h"
#include "trials/gate/downtime.h"
#include "trials/gate/evidence.h"
#include "trials/gate/harm/aftermath.h"
#include "trials/gate/rollback.h"
#include "trials/runner/baseline.h"

namespace headroom::gate {
namespace {

Run observe_baseline(const trials::LoadRunner& runner, db::Database& store,
                     const Request& request) {
  runner.progress().step("Running " + runner.load().label + " before the migration");
  const auto copy = store.clone();
  Run run = runner.observe(*copy, baseline_plan(runner.load(), request), true);
  if (runner.stopped()) throw Interrupted();
  trials::require_something_measured(run);
  try {
    std::ranges::move(check_invariants(*copy, request.invariants),
                      std::back_inserter(run.invariants));
  } catch (const MeasureError& error) {
    throw InputError(error.what());
  }
  run.not_checked.clear();  // those are of rules that `check` does not apply
  return run;
}

void record(const Rehearsal& rehearsal, Gate& gate) {
  gate.traced = rehearsal.traced;
  gate.steps = shown_steps(rehearsal.quiet.steps);
  if (!rehearsal.loaded) return;
  gate.stall_ms = rehearsal.loaded->stall_ms;
  gate.stall_was_cut = rehearsal.loaded->applied.ending == Applied::Ending::given_up;
}

void judge(const CheckContext& context) {
  const TableUses uses = uses_in_production(context);
  doubt_the_baseline(context, uses);
  context.runner.progress().step("Running the migration, by itself and under load");
  const Rehearsal rehearsal = rehearse(context, context.request.migration, uses, true);
  record(rehearsal, context.gate);
  if (!rehearsal.loaded) {
    context.report.findings.push_back(finding_of(rehearsal.quiet, context.request.limits));
    report_blocks(context, rehearsal, uses);
    for (const char* rule : {kMigrationBlocks, kMigrationBreaks, kMigrationRegresses}) {
      context.report.not_checked.push_back({rule, "The migration did not run to its end."});
    }
    return;
  }
  if (!context.request.production_rows.empty() && !context.gate.store_is_empty)
    context.gate.downtime = downtime_of(rehearsal.quiet, uses, context.gate.remarks);
  let_settle(*rehearsal.migrated);
  list_untouched(context, rehearsal, uses);
  doubt_the_rights(context, rehearsal);
  doubt_the_capture(context, rehearsal);
  report_blocks(context, rehearsal, uses);
  report_aftermath(context, rehearsal);
  report_disruption(context, rehearsal);
  if (context.request.rollback) check_rollback(context, *rehearsal.migrated);
}

void note_unchecked_invariants(const Run& baseline, Report& report) {
  for (const InvariantCheck& invariant : baseline.invariants) {
    if (invariant.violations == 0) continue;
    report.not_checked.push_back(
        {kMigrationBreaks,
         fmt::format("The invariant \"{}\" did not hold before the migration.", invariant.name)});
  }
}

void note_what_never_ran(const Run& baseline, Report& report) {
  for (const std::string& doubt : baseline.doubts)
    report.not_checked.push_back({kMigrationRegresses, doubt});
  for (const Statement& statement : baseline.statements) {
    if (statement.calls > 0) continue;
    report.not_checked.push_back(
        {kMigrationRegresses,
         fmt::format("'{}' never succeeded before the migration, so its work was not judged.",
                     label_of(statement))});
  }
}

}  // namespace

void check(trials::LoadRunner& runner, const Request& request, const std::vector<Waiver>& waivers,
           Report& report) {
  report.gate = std::make_shared<Gate>(Gate{request.migration.label, {}, request.limits});
  report.gate->remarks = request.migration.remarks;
  if (request.migration.convention) report.gate->convention = request.migration.convention->name;
  const auto store = runner.build_store();
  const Run& baseline = report.run.emplace(observe_baseline(runner, *store, request));
  note_unchecked_invariants(baseline, report);
  note_what_never_ran(baseline, report);
  std::vector<std::string> doubts;
  judge({request, runner, *store, baseline, report, *report.gate, doubts});

  report.gate->unused_waivers =
      apply_waivers(waivers, report.started_at.substr(0, 10), report.findings);
  std::ranges::stable_partition(report.findings, fails_gate);
  const bool fails = std::ranges::any_of(report.findings, fails_gate);
  if (!fails && !doubts.empty()) throw MeasureError(doubts.front());
  for (const std::string& doubt : doubts)
    report.not_checked.push_back({kMigrationBreaks, "Besides, " + doubt + "."});
  report.gate->passed = !fails;
}

}  // namespace headroom::gate
