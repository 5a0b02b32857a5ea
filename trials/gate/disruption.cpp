#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/mask.h"
#include "sql/tokens.h"
#include "trials/gate/harm/aftermath.h"

namespace headroom::gate {
namespace {

const Statement* in_baseline(const Run& baseline, const std::string& sql) {
  const std::string key = class_key(sql, baseline.server.dialect);
  const auto found = std::ranges::find_if(baseline.statements, [&](const Statement& statement) {
    return !statement.nested && class_key(statement.sql, baseline.server.dialect) == key;
  });
  return found == baseline.statements.end() ? nullptr : &*found;
}

bool has_finding(const Report& report, const std::string& subject) {
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    return finding.rule == kMigrationBreaks &&
           (finding.subject.name == subject || finding.subject.kind == About::load);
  });
}

const MigrationStep& step_behind(const LoadFailure& failure, const Applied& applied,
                                 const Catalog& catalog) {
  const auto begun = std::ranges::count_if(
      applied.spans, [&](const Span& span) { return span.start < failure.at; });
  return applied.steps[step_naming(applied.steps, begun,
                                   names_in(failure.sql, failure.failure.message, catalog))];
}

void report_failure(const CheckContext& context, const LoadFailure& failure,
                    const Applied& applied) {
  const Statement* known = in_baseline(context.baseline, failure.sql);
  if (!known || known->operations.empty() || count_of(known->errors, FailureKind::other) > 0)
    return;
  const std::string& operation = known->operations.front();
  if (has_finding(context.report, operation)) return;
  const MigrationStep& step = step_behind(failure, applied, context.baseline.catalog);
  const std::string message = shown_message(failure.failure.message, context.baseline.catalog);
  if (context.request.load_after) {
    context.gate.remarks.push_back(
        fmt::format("From {} until the next release runs, the old {} fails: {}", place_of(step),
                    known->name, message));
    return;
  }
  const bool is_stale_plan = failure.failure.code == "0A000";
  Finding finding =
      finding_at(step, kMigrationBreaks, {About::operation, operation},
                 fmt::format("{} fails {}: {}", operation,
                             is_stale_plan ? "on the connections that prepared it earlier"
                                           : "while the migration is under way",
                             message));
  finding.evidence.push_back(
      fmt::format("The statement is {}: {}", known->name, shortened(known->sql, 300)));
  finding.evidence.push_back(
      fmt::format("It failed {}. On new connections, after the whole migration, it runs.",
                  format_count(failure.count, "time")));
  finding.action =
      is_stale_plan
          ? "Keep the columns and types that the statement returns, or reconnect the scheduler "
            "with the migration. If its driver prepares no statements, check with --protocol "
            "extended."
          : "Put the statements that remove and restore it in one transaction.";
  context.report.findings.push_back(std::move(finding));
}

void report_violations(const CheckContext& context, const LoadedRun& loaded) {
  const std::vector<MigrationStep>& steps = loaded.applied.steps;
  for (const InvariantCheck& now : loaded.invariants) {
    const auto was =
        std::ranges::find(context.baseline.invariants, now.name, &InvariantCheck::name);
    if (now.violations == 0 || was == context.baseline.invariants.end() || was->violations > 0 ||
        has_finding(context.report, now.name) || steps.empty()) {
      continue;
    }
    const auto own = std::ranges::find(context.request.invariants, now.name, &Invariant::file);
    const std::vector<std::string> names = names_in(
        own == context.request.invariants.end() ? "" : own->sql, "", context.baseline.catalog);
    context.report.findings.push_back(finding_at(
        steps[step_naming(steps, steps.size(), names)], kMigrationBreaks, {About::server, now.name},
        fmt::format("after the migration, the invariant \"{}\" has {}.", now.name,
                    format_count(now.violations, "violation"))));
  }
  if (!loaded.invariants_unchecked.empty()) {
    context.report.not_checked.push_back(
        {kMigrationBreaks, "After the migration we " + loaded.invariants_unchecked});
  }
}

// The user's invariants on the copy that was migrated with no load.
LoadedRun at_rest(const CheckContext& context, const Rehearsal& rehearsal) {
  LoadedRun run{.applied = rehearsal.quiet};
  try {
    run.invariants = check_invariants(*rehearsal.migrated, context.request.invariants);
  } catch (const MeasureError& error) {
    run.invariants_unchecked = error.what();
  }
  return run;
}

void report_ending(const CheckContext& context, const LoadedRun& loaded) {
  using Ending = Applied::Ending;
  const Applied& applied = loaded.applied;
  if (applied.ending == Ending::done) {
    for (const std::string& failure : loaded.earlier_failures) {
      context.gate.remarks.push_back("Under load, one try of the migration failed at " + failure);
    }
    return;
  }
  if (applied.ending != Ending::given_up && !gave_way(applied)) {
    context.report.findings.push_back(finding_of(applied, context.request.limits, "under load, "));
    return;
  }
  const std::string place = place_of(applied.steps[applied.stopped_at]);
  if (gave_way(applied)) {
    context.gate.remarks.push_back(
        place + " gave way to the load at its lock timeout, in every try. It will need retries.");
  }
  context.report.not_checked.push_back(
      {kMigrationBreaks,
       fmt::format("Under load the migration ended at {}, so the connections that "
                   "were open did not meet the rest.",
                   place)});
}

// Switched off and on again in different transactions, they miss what the load writes in between.
void report_paused_triggers(const CheckContext& context, const Rehearsal& rehearsal) {
  const std::vector<MigrationStep>& steps = rehearsal.quiet.steps;
  const auto switches = [](const MigrationStep& step, const char* way) {
    const std::vector<Token> tokens = scan(step.sql, step.dialect);
    return has_word(tokens, {way}) && has_word(tokens, {"trigger"});
  };
  for (auto off = steps.begin(); off != steps.end(); ++off) {
    if (!rehearsal.blocking.holds_up_load[off - steps.begin()] || !switches(*off, "disable"))
      continue;
    const auto on =
        std::find_if(off, steps.end(), [&](auto& step) { return switches(step, "enable"); });
    if (on == steps.end() || on->transaction == off->transaction) continue;
    Finding& finding = context.report.findings.emplace_back(finding_at(
        *off, kMigrationBreaks, {About::load, "the load"},
        fmt::format("until {}, the load's writes fire no disabled trigger.", place_of(*on))));
    finding.action =
        "Leave the trigger on. If it must skip the migration's own rows, have it test a setting "
        "that only the migration's session sets.";
    return;
  }
}

}  // namespace

void report_disruption(const CheckContext& context, const Rehearsal& rehearsal) {
  report_paused_triggers(context, rehearsal);
  const LoadedRun& loaded = *rehearsal.loaded;
  report_ending(context, loaded);
  for (const LoadFailure& failure : loaded.failures) {
    if (failure.is_about_schema() && !loaded.applied.steps.empty()) {
      report_failure(context, failure, loaded.applied);
    }
  }
  // The old release's failures leave tasks undone, and are no fault where a new release follows.
  const bool is_telling = loaded.applied.ending == Applied::Ending::done &&
                          (!context.request.load_after || loaded.failures.empty());
  report_violations(context, is_telling ? loaded : at_rest(context, rehearsal));
}

}  // namespace headroom::gate
