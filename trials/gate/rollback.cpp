#include "trials/gate/rollback.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "trials/gate/blocks.h"
#include "trials/gate/harm/aftermath.h"
#include "trials/gate/schema_change.h"

namespace headroom::gate {
namespace {

void add_rollback_finding(const CheckContext& context, const MigrationStep& step,
                          const std::string& summary) {
  Finding finding = finding_at(step, kMigrationBreaks, {About::server, "the rollback"}, summary);
  finding.action = "Make the rollback undo each statement of the migration, last first.";
  context.report.findings.push_back(std::move(finding));
  context.gate.rolls_back = false;
}

MigrationStep last_change_in(const Applied& applied) {
  if (applied.steps.empty()) return {};
  return applied.steps[step_naming(applied.steps, applied.steps.size(), {})];
}

void compare_schemas(const CheckContext& context, const Rehearsal& rehearsal) {
  constexpr std::size_t kMostListed = 50;
  if (!has_whole_schema(*rehearsal.migrated)) {
    context.report.not_checked.push_back(
        {kMigrationBreaks,
         "After the rollback, only tables, columns, indexes and foreign keys were "
         "compared. Defaults, checks, triggers, views and routines were not."});
  }
  std::vector<std::string> differences =
      differences_between(schema_of(*context.store.clone()), schema_of(*rehearsal.migrated),
                          context.baseline.server.dialect);
  if (differences.empty()) return;
  add_rollback_finding(
      context, last_change_in(rehearsal.quiet),
      fmt::format(
          "the rollback does not bring the schema back: {}{}.", differences[0],
          differences.size() > 1 ? fmt::format(", and {} more", differences.size() - 1) : ""));
  differences.resize(std::min(differences.size(), kMostListed));
  context.report.findings.back().evidence = std::move(differences);
}

// With the schema as it was, only its rows can differ. More work would be their dead versions.
void run_earlier_load(const CheckContext& context, const Rehearsal& rehearsal) {
  let_settle(*rehearsal.migrated);
  Arms arms(context, context.runner.workload(), nullptr, context.store, *rehearsal.migrated);
  std::optional<RunPair> first;
  for (const Confirmed& confirmed : confirm([&] {
         const RunPair pair = arms.run_pair();
         if (!first) first = pair;
         std::vector<Harm> harms = harms_in(pair.before, pair.after, context.request.limits);
         std::erase_if(harms, std::not_fn(&Harm::breaks));
         return harms;
       })) {
    add_rollback_finding(
        context, last_change_in(rehearsal.quiet),
        "after the rollback, " + finding_of(confirmed, {}, *first, context).summary);
  }
}

// The load that runs when the rollback does, and what that load uses. One that the migration has
// broken shows nothing.
Run load_on(db::Database& migrated, const trials::LoadRunner& runner, const CheckContext& context) {
  const auto breaks = [](const Finding& finding) { return finding.rule == kMigrationBreaks; };
  if (std::ranges::any_of(context.report.findings, breaks)) return context.baseline;
  return runner.observe(*migrated.clone(), baseline_plan(runner.load(), context.request), true);
}

}  // namespace

void check_rollback(const CheckContext& context, db::Database& migrated) {
  context.runner.progress().step("Running the rollback, by itself and under load");
  Request request = context.request;
  request.migration = *request.rollback;
  const trials::LoadRunner runner(
      context.runner.engine(), request.load_after ? *request.load_after : context.runner.workload(),
      {}, context.runner.stop());
  const Run baseline = load_on(migrated, runner, context);
  Report report;
  Gate gate;
  const CheckContext back{request, runner, migrated, baseline, report, gate, context.doubts};
  const TableUses uses = table_uses(baseline, request.limits, request.production_rows);
  const Rehearsal rehearsal = rehearse(back, request.migration, uses, true);
  context.gate.rollback_steps = shown_steps(rehearsal.quiet.steps);

  report_blocks(back, rehearsal, uses);
  if (rehearsal.loaded && !gave_way(rehearsal.loaded->applied) &&
      rehearsal.loaded->applied.ending == Applied::Ending::rejected) {
    report.findings.push_back(
        finding_of(rehearsal.loaded->applied, request.limits, "under load, "));
  }
  for (Finding& finding : report.findings) {
    finding.summary = "In the rollback, " + finding.summary;
    finding.subject = {About::server, "the rollback"};
    context.report.findings.push_back(std::move(finding));
  }
  std::ranges::move(report.not_checked, std::back_inserter(context.report.not_checked));

  const Applied& applied = rehearsal.quiet;
  context.gate.rolls_back = true;
  if (applied.ending != Applied::Ending::done) {
    const MigrationStep& step = applied.steps[applied.stopped_at];
    return add_rollback_finding(context, step,
                                applied.ending == Applied::Ending::rejected
                                    ? "the rollback fails: " + step.failure->message
                                    : "the rollback had not ended within --migration-timeout.");
  }
  compare_schemas(context, rehearsal);
  if (*context.gate.rolls_back) run_earlier_load(context, rehearsal);
}

}  // namespace headroom::gate
