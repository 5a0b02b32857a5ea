#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/indexes/removal.h"
#include "advisors/rules.h"

namespace headroom::advisors {
namespace {

using namespace indexes;

// A narrow index that is read earns its place beside one that is this many times its size.
constexpr double kMuchLarger = 3;

bool can_take_over(const Index& other, const Index& index, const Table& table) {
  if (!makes_needless(other, index, table)) return false;
  if (index.scans <= 0 || makes_needless(index, other, table)) return true;
  // Where the wider one is idle, it is the one to question.
  return (other.scans > 0 || !is_optional(other)) &&
         other.after.bytes <= kMuchLarger * index.after.bytes;
}

std::optional<Proposal> redundancy_proposal(const Table& table, const Run& run,
                                            const std::vector<Relation>& taken) {
  std::vector<const Index*> staying = run.catalog.indexes_on(table.name);
  std::erase_if(staying, [&](const Index* index) { return contains(taken, index->name); });
  std::vector<const Index*> least_used_first = staying;
  std::ranges::reverse(least_used_first);
  std::ranges::stable_sort(least_used_first, {}, &Index::scans);

  std::vector<const Index*> needless;
  std::vector<std::string> reasons;
  for (const Index* index : least_used_first) {
    const auto heir = std::ranges::find_if(
        staying, [&](const Index* other) { return can_take_over(*other, *index, table); });
    if (index->required || !index->valid || heir == staying.end() || is_named(*index, run))
      continue;
    reasons.push_back(fmt::format("{} serves every lookup that {} does.", (*heir)->name.label(),
                                  index->name.label()));
    needless.push_back(index);
    std::erase(staying, index);
  }
  if (needless.empty()) return std::nullopt;

  Proposal proposal = removal_of(needless, table, run);
  Finding& finding = proposal.finding;
  finding.summary = fmt::format("{} {} what another index on {} already does.", names_of(needless),
                                needless.size() == 1 ? "repeats" : "repeat", table.name.label());
  finding.evidence.insert(finding.evidence.begin(), reasons.begin(), reasons.end());
  finding.caveats = {
      "Readers move to the index that stays, which may be larger. A hint or a script that names a "
      "dropped index must be changed."};
  proposal.summary_if_refuted =
      fmt::format("{} could go, but that saves little under this load.", names_of(needless));
  return proposal;
}

Advice redundant_index(const Run& run) {
  Advice advice;
  const std::vector<Relation> taken = dropped_by(kIndexBlocksHot.in_run(run));
  for (const Table& table : run.catalog.tables) {
    if (auto proposal = redundancy_proposal(table, run, taken))
      advice.proposals.push_back(*proposal);
  }
  return advice;
}

}  // namespace

const Rule kRedundantIndex{.id = "redundant-index",
                           .needs = {Evidence::catalog, Evidence::index_definitions},
                           .in_run = redundant_index,
                           .ruled_out = "No index repeats another.",
                           .fix = Rule::Fix::drops_index};

}  // namespace headroom::advisors
