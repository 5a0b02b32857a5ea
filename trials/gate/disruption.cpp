#include <algorithm>

#include <fmt/core.h>

#include "analyzer/sql/normalize.h"
#include "model/error.h"
#include "model/text.h"
#include "trials/gate/aftermath.h"

namespace headroom::gate {
namespace {

const Statement* in_baseline(const Run& baseline, const std::string& sql) {
  const std::string key = analyzer::class_key(sql, baseline.server.dialect);
  const auto found = std::ranges::find_if(baseline.statements, [&](const Statement& statement) {
    return !statement.nested && analyzer::class_key(statement.sql, baseline.server.dialect) == key;
  });
  return found == baseline.statements.end() ? nullptr : &*found;
}

bool has_finding(const Report& report, const std::string& subject) {
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    return finding.rule == kMigrationBreaks &&
           (finding.subject == subject || finding.subject == "the load");
  });
}

const MigrationStep& step_behind(const LoadFailure& failure, const Applied& applied,
                                 const Catalog& catalog) {
  const auto begun = std::ranges::count_if(
      applied.spans, [&](const Span& span) { return span.start < failure.at; });
  return applied.steps[step_naming(applied.steps, begun,
                                   names_in(failure.sql, failure.failure.message, catalog))];
}

void report_failure(const Bench& bench, const LoadFailure& failure, const Applied& applied) {
  const Statement* known = in_baseline(bench.baseline, failure.sql);
  if (!known || known->operations.empty() || count_of(known->errors, FailureKind::other) > 0)
    return;
  const std::string& operation = known->operations.front();
  if (has_finding(bench.report, operation)) return;
  const MigrationStep& step = step_behind(failure, applied, bench.baseline.catalog);
  const std::string message = shown_message(failure.failure.message, bench.baseline.catalog);
  if (bench.request.load_after) {
    bench.gate.remarks.push_back(
        fmt::format("From {} until the next release runs, the old {} fails: {}", place_of(step),
                    known->name, message));
    return;
  }
  const bool is_stale_plan = failure.failure.code == "0A000";
  Finding finding =
      finding_at(step, kMigrationBreaks, operation,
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
  bench.report.findings.push_back(std::move(finding));
}

void report_violations(const Bench& bench, const LoadedRun& loaded) {
  const std::vector<MigrationStep>& steps = loaded.applied.steps;
  for (const InvariantCheck& now : loaded.invariants) {
    const auto was = std::ranges::find(bench.baseline.invariants, now.name, &InvariantCheck::name);
    if (now.violations == 0 || was == bench.baseline.invariants.end() || was->violations > 0 ||
        has_finding(bench.report, now.name) || steps.empty()) {
      continue;
    }
    const auto own = std::ranges::find(bench.request.invariants, now.name, &Invariant::file);
    const std::vector<std::string> names =
        names_in(own == bench.request.invariants.end() ? "" : own->sql, "", bench.baseline.catalog);
    bench.report.findings.push_back(
        finding_at(steps[step_naming(steps, steps.size(), names)], kMigrationBreaks, now.name,
                   fmt::format("after the migration, the invariant \"{}\" has {}.", now.name,
                               format_count(now.violations, "violation"))));
  }
  if (!loaded.invariants_unchecked.empty()) {
    bench.report.not_checked.push_back(
        {kMigrationBreaks, "After the migration we " + loaded.invariants_unchecked});
  }
}

// The user's invariants on the copy that was migrated with no load.
LoadedRun at_rest(const Bench& bench, const Rehearsal& rehearsal) {
  LoadedRun run{.applied = rehearsal.quiet};
  try {
    run.invariants = check_invariants(*rehearsal.migrated, bench.request.invariants);
  } catch (const MeasureError& error) {
    run.invariants_unchecked = error.what();
  }
  return run;
}

void report_ending(const Bench& bench, const LoadedRun& loaded) {
  using Ending = Applied::Ending;
  const Applied& applied = loaded.applied;
  if (applied.ending == Ending::done) {
    for (const std::string& failure : loaded.earlier_failures) {
      bench.gate.remarks.push_back("Under load, one try of the migration failed at " + failure);
    }
    return;
  }
  if (applied.ending != Ending::given_up && !gave_way(applied)) {
    bench.report.findings.push_back(finding_of(applied, bench.request.limits, "under load, "));
    return;
  }
  const std::string place = place_of(applied.steps[applied.stopped_at]);
  if (gave_way(applied)) {
    bench.gate.remarks.push_back(
        place + " gave way to the load at its lock timeout, in every try. It will need retries.");
  }
  bench.report.not_checked.push_back(
      {kMigrationBreaks,
       fmt::format("Under load the migration ended at {}, so the connections that "
                   "were open did not meet the rest.",
                   place)});
}

}  // namespace

void report_disruption(const Bench& bench, const Rehearsal& rehearsal) {
  const LoadedRun& loaded = *rehearsal.loaded;
  report_ending(bench, loaded);
  for (const LoadFailure& failure : loaded.failures) {
    if (failure.is_about_schema() && !loaded.applied.steps.empty()) {
      report_failure(bench, failure, loaded.applied);
    }
  }
  // The old release's failures leave tasks undone, and are no fault where a new release follows.
  const bool is_telling = loaded.applied.ending == Applied::Ending::done &&
                          (!bench.request.load_after || loaded.failures.empty());
  report_violations(bench, is_telling ? loaded : at_rest(bench, rehearsal));
}

}  // namespace headroom::gate
