#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/error.h"
#include "trials/gate/harm/aftermath.h"

namespace headroom::gate {
namespace {

// Between the two stores' sizes. Work that grows only after the migration fails the gate.
constexpr double kFactor = 4;
constexpr double kLargeStore = 500'000;  // rows, above which the second store is the smaller

double rows_in(const Catalog& catalog, TableSize Table::*when) {
  double rows = 0;
  for (const Table& table : catalog.tables) rows += (table.*when).rows;
  return rows;
}

void leave_unchecked(const CheckContext& context, const std::string& cause) {
  context.report.not_checked.push_back(
      {kMigrationRegresses,
       "Whether a statement's work now grows with the table was not checked: " + cause});
}

// An operation that takes more work already has a finding, which this adds to.
void add_growth(const CheckContext& context, Finding finding) {
  for (Finding& earlier : context.report.findings) {
    if (earlier.rule != finding.rule || earlier.subject != finding.subject) continue;
    earlier.evidence.push_back(
        fmt::format("Its work now grows with the table. {}", finding.evidence.back()));
    return;
  }
  context.report.findings.push_back(std::move(finding));
}

bool has_finding(const CheckContext& context, const Harm& harm) {
  return std::ranges::any_of(context.report.findings, [&](const Finding& finding) {
    return finding.rule == kMigrationRegresses && finding.subject.name == harm.subject;
  });
}

}  // namespace

void report_growth(const CheckContext& context, const Rehearsal& rehearsal, Arms& arms,
                   const RunPair& first) {
  const Request& request = context.request;
  if (!request.at_scale) return leave_unchecked(context, "the set-up takes no :scale variable.");
  const double rows = rows_in(context.baseline.catalog, &Table::before);
  const bool goes_up = rows < kLargeStore || request.scale < kFactor;
  const double scale = goes_up ? request.scale * kFactor : std::floor(request.scale / kFactor);

  context.runner.progress().step(fmt::format("Comparing with a store of scale {}", scale));
  const Loads loads = request.at_scale(scale);
  const auto store =
      trials::LoadRunner(context.runner.engine(), *loads.before, {}, context.runner.stop())
          .build_store();
  const double other_rows = rows_in(store->probes()->catalog(), &Table::after);
  if (std::abs(other_rows - rows) < 0.1 * rows) {
    return leave_unchecked(context, "another :scale gives a store of the same size.");
  }
  const auto migrated = store->clone();
  if (const Applied applied = context.migrate(*migrated, request.migration);
      applied.ending != Applied::Ending::done) {
    context.report.findings.push_back(
        finding_of(applied, request.limits, fmt::format("at scale {}, ", scale)));
    return;
  }
  let_settle(*migrated);
  if (loads.after) loads.after->check_statements(*migrated);

  Arms other(context, *loads.before, loads.after.get(), *store, *migrated);
  std::optional<RunPair> first_other;
  const std::vector<Confirmed> harms = confirm([&] {
    const RunPair given = first_other ? arms.run_pair() : first;
    const RunPair resized = other.run_pair();
    if (!first_other) first_other = resized;
    return goes_up ? growth_in(given, resized, kFactor) : growth_in(resized, given, kFactor);
  });
  Culprits culprits(context, rehearsal.quiet.steps, arms, first.before);
  for (const Confirmed& confirmed : harms) {
    Trial plans;
    if (!has_finding(context, confirmed.harm)) {
      add_plans(goes_up ? other : arms, context.baseline, first, confirmed.harm, plans);
    }
    Finding finding =
        finding_of(confirmed, culprits.of(confirmed.harm, plans.plan_before), first, context);
    finding.trial->statement = plans.statement;
    finding.trial->plan_before = plans.plan_before;
    finding.trial->plan_after = plans.plan_after;
    finding.evidence.push_back(
        fmt::format("One call takes {} {} at scale {}, and {} at scale {}. Before the migration it "
                    "did not grow "
                    "so.",
                    format_number(finding.trial->before), first.after.server.work_unit,
                    std::min(scale, request.scale), format_number(finding.trial->after),
                    std::max(scale, request.scale)));
    add_growth(context, std::move(finding));
  }
}

}  // namespace headroom::gate
