#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/indexes/needs.h"
#include "advisors/indexes/removal.h"
#include "advisors/relief.h"
#include "advisors/rules.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/limits.h"

namespace headroom::advisors {
namespace {

using namespace indexes;

Proposal rebuilding(const Index& index, std::string summary) {
  Proposal proposal{
      .options = {{fmt::format("Rebuild {}.", index.name.label()), {RebuildIndex{index.name}}}}};
  proposal.finding = {.severity = Severity::warning,
                      .summary = std::move(summary),
                      .action = proposal.options.front().action,
                      .caveats = {"The rebuild fails again if what stopped the first build is "
                                  "still there, such as duplicate keys or a timeout."}};
  return proposal;
}

// Empty where no costly statement could use the index.
std::optional<Proposal> rebuilding_for_readers(const Index& index, const Run& run) {
  std::vector<const Statement*> readers;
  double waste = 0;
  for (const Statement& statement : run.statements) {
    for (const Need& need : needs_of(statement, run)) {
      if (!would_meet(layout_of(index), need) || contains(readers, &statement)) continue;
      readers.push_back(&statement);
      waste += need.waste * static_cast<double>(statement.calls);
    }
  }
  if (readers.empty()) return std::nullopt;
  Proposal proposal = rebuilding(
      index, fmt::format("{} would serve {}, but it is invalid, so no statement can use it.",
                         index.name.label(), cited(*readers.front())));
  proposal.aim = aim_at(readers);
  proposal.load_share = share_of_load(run, waste);
  proposal.relief = relief_of_share(proposal, run);
  proposal.finding.evidence = {fmt::format("Finding rows without it took {} of the load's buffers.",
                                           format_share(proposal.load_share))};
  if (never_finished(*readers.front())) {
    proposal.aim.metric = Metric::failures;
    proposal.load_share = 1;
    proposal.finding.evidence = {cited(*readers.front()) + " timed out on every try."};
  }
  if (proposal.load_share < limits::kWarningShare && is_optional(index)) {
    proposal.finding.severity = Severity::note;
  }
  return proposal;
}

Proposal dropping(const Index& index, const Table& table, const Run& run, std::string_view why) {
  Proposal proposal = removal_of({&index}, table, run);
  proposal.finding.summary = fmt::format("{} is invalid, and {}.", index.name.label(), why);
  proposal.finding.caveats = {"Check that no one has started to build it again since."};
  // A build that failed early leaves an empty index, which writers skip. It should go all the same.
  if (index.after.bytes <= 0 || proposal.load_share < limits::kWarningShare) {
    proposal.load_share = 0;
    proposal.finding.severity = Severity::note;
  }
  return proposal;
}

Proposal proposal_for(const Index& index, const Table& table, const Run& run) {
  const std::string name = index.name.label();
  if (index.definition.find(" ON ONLY ") != std::string::npos) {
    return {.finding = {.summary = fmt::format("{} is invalid, because some partition of {} has no "
                                               "index attached to it.",
                                               name, table.name.label()),
                        .action = "Build the index on each partition that lacks it, and attach it "
                                  "with ALTER INDEX ... ATTACH PARTITION."}};
  }
  const auto twin = std::ranges::find_if(
      run.catalog.indexes, [&](const Index& other) { return makes_needless(other, index, table); });
  if (!index.required && twin != run.catalog.indexes.end()) {
    return dropping(index, table, run, twin->name.label() + " does its work");
  }
  std::optional<Proposal> for_readers = rebuilding_for_readers(index, run);
  if (for_readers && (is_optional(index) || for_readers->load_share >= limits::kWarningShare)) {
    return *for_readers;
  }
  if (!is_optional(index)) {
    return rebuilding(index, name + " is invalid, so it does not enforce uniqueness.");
  }
  Index repaired = index;
  repaired.valid = true;
  if (guards_foreign_key(repaired, run.catalog)) {
    Proposal proposal = rebuilding(index, name + " is invalid, and a foreign key relies on it.");
    proposal.finding.severity = Severity::note;
    return proposal;
  }
  return dropping(index, table, run, "no statement of this load needs it");
}

Advice invalid_index(const Run& run) {
  Advice advice;
  for (const Index& index : run.catalog.indexes) {
    const Table* table = run.catalog.find_table(index.table);
    if (index.valid || !table) continue;
    Proposal proposal = proposal_for(index, *table, run);
    proposal.finding.subject = {About::index, index.name.label()};
    proposal.finding.evidence.push_back(
        fmt::format("The catalog marks {} as invalid, as a build that did not finish does.",
                    index.name.label()));
    advice.proposals.push_back(std::move(proposal));
  }
  return advice;
}

}  // namespace

const Rule kInvalidIndex{
    .id = "invalid-index",
    .needs = {Evidence::catalog},
    .exemption = [](const Traits& engine) -> std::string_view {
      return engine.invalid_indexes ? "" : "leaves no index behind when a build fails";
    },
    .in_run = invalid_index,
    .ruled_out = "Every index is valid.",
    .causes = {{{&kStaleStatistics, &kAutovacuum, &kFillFactor}, Cause::Test::same_statement}},
    .wastes_reads = true};

}  // namespace headroom::advisors
