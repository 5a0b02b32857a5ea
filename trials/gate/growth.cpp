#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "model/error.h"
#include "trials/gate/aftermath.h"

namespace headroom::gate {
namespace {

constexpr double kFactor = 4;
constexpr double kLargeStore = 500'000;  // rows, above which the second store is the smaller

double rows_in(const Catalog& catalog, TableSize Table::*when) {
  double rows = 0;
  for (const Table& table : catalog.tables) rows += (table.*when).rows;
  return rows;
}

void leave_unchecked(const Bench& bench, const std::string& cause) {
  bench.report.not_checked.push_back(
      {kMigrationRegresses,
       "Whether a statement's work now grows with the table was not checked: " + cause});
}

// An operation that takes more work already has a finding, which this adds to.
void add_growth(const Bench& bench, Finding finding) {
  for (Finding& earlier : bench.report.findings) {
    if (earlier.rule != finding.rule || earlier.subject != finding.subject) continue;
    earlier.evidence.push_back(
        fmt::format("Its work now grows with the table. {}", finding.evidence.back()));
    return;
  }
  bench.report.findings.push_back(std::move(finding));
}

bool has_finding(const Bench& bench, const Harm& harm) {
  return std::ranges::any_of(bench.report.findings, [&](const Finding& finding) {
    return finding.rule == kMigrationRegresses && finding.subject == harm.subject;
  });
}

}  // namespace

void report_growth(const Bench& bench, const Rehearsal& rehearsal, Arms& arms,
                   const RunPair& first) {
  const Request& request = bench.request;
  if (!request.at_scale) return leave_unchecked(bench, "the set-up takes no :scale variable.");
  const double rows = rows_in(bench.baseline.catalog, &Table::before);
  const bool goes_up = rows < kLargeStore || request.scale < kFactor;
  const double scale = goes_up ? request.scale * kFactor : std::floor(request.scale / kFactor);

  bench.lab.progress().step(fmt::format("Comparing with a store of scale {}", scale));
  const Loads loads = request.at_scale(scale);
  const auto store =
      trials::Lab(bench.lab.engine(), *loads.before, {}, bench.lab.stop()).build_store();
  const double other_rows = rows_in(store->probes()->catalog(), &Table::after);
  if (std::abs(other_rows - rows) < 0.1 * rows) {
    return leave_unchecked(bench, "another :scale gives a store of the same size.");
  }
  const auto migrated = store->clone();
  if (const Applied applied = bench.migrate(*migrated, request.migration);
      applied.ending != Applied::Ending::done) {
    bench.report.findings.push_back(
        finding_of(applied, request.limits, fmt::format("at scale {}, ", scale)));
    return;
  }
  let_settle(*migrated);
  if (loads.after) loads.after->check_statements(*migrated);

  Arms other(bench, *loads.before, loads.after.get(), *store, *migrated);
  std::optional<RunPair> first_other;
  const std::vector<Confirmed> harms = confirm([&] {
    const RunPair given = first_other ? arms.run_pair() : first;
    const RunPair resized = other.run_pair();
    if (!first_other) first_other = resized;
    return goes_up ? growth_in(given, resized, kFactor) : growth_in(resized, given, kFactor);
  });
  Culprits culprits(bench, rehearsal.quiet.steps, arms, first.before);
  for (const Confirmed& confirmed : harms) {
    Trial plans;
    if (!has_finding(bench, confirmed.harm)) {
      add_plans(goes_up ? other : arms, bench.baseline, first, confirmed.harm, plans);
    }
    Finding finding =
        finding_of(confirmed, culprits.of(confirmed.harm, plans.plan_before), first, bench);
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
    add_growth(bench, std::move(finding));
  }
}

}  // namespace headroom::gate
