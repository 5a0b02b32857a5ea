#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/pages/upkeep.h"
#include "advisors/relief.h"
#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/usage.h"
#include "base/units.h"

// Vacuum removes an index's dead entries, but frees a page only once it is wholly empty.
namespace headroom::advisors {
namespace {

constexpr double kFreshDensity = 0.9;
constexpr double kIndexPageBytes = 8192;

bool reads(const PlanNode& node, const Index& index) {
  return node.index == index.name.name ||
         std::ranges::any_of(node.children,
                             [&](const PlanNode& child) { return reads(child, index); });
}

// A plan is not enough: the planner shuns a swollen index, and names a partition's own.
Usage readers_of(const Run& run, const Index& index, const Table& table) {
  return usage_where(run, [&](const Statement& statement) {
    return (statement.plan && reads(*statement.plan, index)) ||
           has_access(run, statement, table,
                      [&](const Access& access) { return could_read(access, index); });
  });
}

Proposal rebuild(const Run& run, const Index& index, const Table& table) {
  constexpr double kLeastBuffers = 8;  // a look-up of one key costs less, however thin the pages
  const std::string name = index.name.label();
  const double full = fullness(index.before).value_or(0);
  const Usage readers = readers_of(run, index, table);
  const bool may_slow = std::ranges::any_of(readers.statements, [](const Statement* statement) {
    return buffers_per_call(*statement) >= kLeastBuffers;
  });
  Proposal proposal{.aim = readers.aim(),
                    .options = {{.action = fmt::format("Rebuild {}.", name),
                                 .change = {RebuildIndex{index.name}}}},
                    .load_share = may_slow ? readers.share * (1 - full / kFreshDensity) : 0,
                    .summary_if_refuted = fmt::format(
                        "{} is only {} full, but a rebuild would save space and no lasting work.",
                        name, format_share(full))};
  proposal.aim.depends_on_ageing = rows_written(table) > 0;
  proposal.finding = {
      .severity = severity_at(proposal.load_share),
      .subject = {About::index, name},
      .summary = fmt::format("{} is only {} full, so {}.", name, format_share(full),
                             may_slow ? "its scans step through nearly empty pages"
                                      : "it wastes space, though it slows no statement here"),
      .evidence = {fmt::format("It takes {}; rebuilt, it would take about {}.",
                               format_bytes(index.before.bytes),
                               format_bytes(index.before.bytes * full / kFreshDensity))},
      .caveats = {"It will thin out again after the next large drain: rebuild it then, or on a "
                  "schedule."}};
  const double empty_pages = index.before.bytes / kIndexPageBytes * (1 - full / kFreshDensity);
  blame(
      readers, [&](const Statement&) { return empty_pages; }, proposal.finding);
  if (!readers.empty()) {
    proposal.finding.evidence.push_back(cost_sentence(run, *readers.statements.front()));
  }
  return proposal;
}

Finding thinned_out(const Index& index) {
  return {
      .subject = {About::index, index.name.label()},
      .summary = fmt::format("{} thinned out to {} full during the run, so one rebuild would "
                             "not last; the maintenance plan rebuilds it regularly.",
                             index.name.label(), format_share(fullness(index.after).value_or(0))),
      .evidence = {fmt::format("It went from {} to {}.", format_bytes(index.before.bytes),
                               format_bytes(index.after.bytes))}};
}

Advice sparse_index(const Run& run) {
  Advice advice;
  for (const Index& index : run.catalog.indexes) {
    const Table* table = run.catalog.find_table(index.table);
    if (!table || !index.valid) continue;
    if (is_sparse(index.before)) {
      advice.proposals.push_back(rebuild(run, index, *table));
    } else if (is_sparse(index.after)) {
      advice.proposals.push_back({.finding = thinned_out(index)});
    }
  }
  return advice;
}

}  // namespace

const Rule kSparseIndex{
    .id = "sparse-index",
    .needs = {Evidence::catalog, Evidence::index_pages},
    .in_run = sparse_index,
    .on_engines = {{Dialect::sqlserver, sqlserver::sparse_index}},
    .ruled_out = "No index of any size is mostly empty.",
    .causes = {{{&kStaleStatistics, &kAutovacuum, &kFillFactor}, Cause::Test::same_statement}},
    .wastes_reads = true,
    .predicts_relief = true};

}  // namespace headroom::advisors
