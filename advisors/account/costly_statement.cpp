#include "advisors/account/costly_statement.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/routines.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/limits.h"
#include "sql/abridge.h"

namespace headroom::advisors {
namespace {

// A sentence for each fix that was aimed at the statement.
std::vector<std::string> attempts_at(const Statement& statement,
                                     const std::vector<Finding>& findings, const Run& run) {
  std::vector<std::string> attempts;
  for (const Finding& finding : findings) {
    const auto blamed = std::ranges::find(finding.statements, statement.sql, &Blamed::sql);
    if (blamed == finding.statements.end() || finding.action.empty()) continue;
    if (!finding.trial) {
      attempts.push_back("Not tried: " + finding.action);
    } else if (finding.status == Status::verified) {
      attempts.push_back(fmt::format("Tried: {} It helps, but leaves {} of this statement's time.",
                                     finding.action, format_share(1 - blamed->relief)));
    } else {
      attempts.push_back(fmt::format("Tried: {} {}", finding.action, finding.trial->reason));
    }
  }
  if (attempts.empty()) {
    attempts.emplace_back(
        run.live ? "No fix was tried, because inspect only reads."
                 : "No fix was tried: we know of no index, setting or rewrite that fits it.");
  }
  return attempts;
}

// One call on a quiet live store is a large share of nothing.
bool is_established(const Unfixed& one) {
  constexpr std::uint64_t kFewestCalls = 3;
  return one.statement->calls >= kFewestCalls ||
         one.proportion->kind != Proportion::Kind::excessive ||
         one.proportion->effort.ms >= limits::kSlowCallMs;
}

// Ends the summary with where the work goes, as far as we know.
void add_cause(const Statement& statement, const Effort& effort, const Run& run, Finding& finding) {
  constexpr double kMsForARow = 0.002;
  constexpr double kMsForABuffer = 0.05;
  const auto step = effort.plan ? busiest_step(*statement.plan, run.server) : std::nullopt;
  // A plan's counts say nothing of time that they do not explain.
  if (step && kMsForARow * effort.plan->rows_handled + kMsForABuffer * effort.buffers >=
                  effort.undisturbed_ms) {
    finding.summary += fmt::format(", most of it in the {}.", step->name);
    finding.evidence.push_back(fmt::format("In its plan, the {} {}.", step->name, step->work));
  } else if (effort.plan) {
    finding.summary += ".";
    finding.evidence.emplace_back(
        "No step of its plan handles much, so the time goes to planning, compiling, or the "
        "functions and triggers that it calls.");
  } else if (statement.plan && statement.plan->buffers > 0) {
    finding.summary += fmt::format(", though a fresh plan of it takes {}.",
                                   format_number(statement.plan->buffers));
    finding.evidence.emplace_back(
        "What a fresh plan does not show goes to a cached plan, to triggers or to fetching large "
        "values.");
  } else {
    finding.summary += ".";
    finding.evidence.emplace_back("We have no executed plan of it, to show where the work goes.");
  }
}

Finding finding_for(const Unfixed& one, const std::vector<Finding>& findings, const Run& run) {
  const Statement& statement = *one.statement;
  const Proportion& proportion = *one.proportion;
  const Effort& effort = proportion.effort;
  Finding finding{.rule = std::string(kCostlyStatement.id),
                  .severity = is_established(one) || !run.live ? severity_at(proportion.time_share)
                                                               : Severity::note,
                  .actor = Actor::authors,
                  .subject = {About::statement, label_of(statement)},
                  .summary = cited(statement) + " " + proportion.reason,
                  .evidence = {fmt::format("It takes {} of the database's time.",
                                           format_share(proportion.time_share))},
                  .statements = {{statement.sql, 1}}};
  if (statement.calls > 0) {
    finding.evidence.push_back(fmt::format(
        "Each of its {} took {} and {} {}, and returned or changed {} rows.",
        format_count(statement.calls, "call"), format_ms(effort.ms), format_number(effort.buffers),
        run.server.work_unit, format_number(effort.rows)));
  }
  if (one.caller) finding.evidence.push_back(fmt::format("It runs inside {}.", cited(*one.caller)));
  if (const std::string origin = origin_of(statement, run.catalog); !origin.empty())
    finding.evidence.push_back(fmt::format("It is written in {}.", origin));
  for (const Definition* routine : routines_behind(statement, run.catalog))
    finding.evidence.push_back(
        fmt::format("It runs {}.", name_routine(routine->name, run.catalog)));
  if (statement.planning_ms > 0) {
    finding.evidence.push_back(
        fmt::format("Of that time, planning takes {}.", format_ms(statement.planning_ms)));
  }
  add_cause(statement, effort, run, finding);
  std::ranges::move(attempts_at(statement, findings, run), std::back_inserter(finding.evidence));
  return finding;
}

Finding finding_for_all(std::span<const Unfixed> rest, const Run& run) {
  constexpr std::size_t kMostRows = 20;
  Finding finding{.rule = std::string(kCostlyStatement.id),
                  .actor = Actor::authors,
                  .subject = {About::load, "small statements"}};
  Grid grid{.title = "The largest of them", .columns = {"Statement", "Share of time", "One call"}};
  double share = 0;
  double established = 0;
  for (const Unfixed& one : rest) {
    share += one.proportion->time_share;
    established += is_established(one) || !run.live ? one.proportion->time_share : 0;
    finding.statements.push_back({one.statement->sql, 1});
    if (grid.rows.size() == kMostRows) continue;
    grid.rows.push_back({label_of(*one.statement), format_share(one.proportion->time_share),
                         one.proportion->reason});
  }
  finding.severity = severity_at(established);
  finding.summary = fmt::format(
      "{} statements each do far more work than their results need, and together take {} of the "
      "database's time. The largest, {}, {}.",
      rest.size(), format_share(std::min(1.0, share)), cited(*rest.front().statement),
      rest.front().proportion->reason);
  finding.grids.push_back(std::move(grid));
  return finding;
}

}  // namespace

std::vector<Finding> costly_statements(std::vector<Unfixed> unfixed,
                                       const std::vector<Finding>& findings, const Run& run) {
  constexpr std::size_t kMostAlone = 5;
  std::ranges::stable_sort(unfixed, std::greater(),
                           [](const Unfixed& one) { return one.proportion->time_share; });
  std::vector<Finding> found;
  std::span<const Unfixed> rest = unfixed;
  while (!rest.empty() &&
         (rest.size() == 1 || (found.size() < kMostAlone &&
                               rest.front().proportion->time_share >= limits::kWarningShare))) {
    found.push_back(finding_for(rest.front(), findings, run));
    rest = rest.subspan(1);
  }
  if (!rest.empty()) found.push_back(finding_for_all(rest, run));
  return found;
}

// It has no form: the account raises it for what the other rules leave.
const Rule kCostlyStatement{
    .id = "costly-statement", .needs = {Evidence::statements}, .wastes_reads = true};

}  // namespace headroom::advisors
