#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/indexes/lookup.h"
#include "advisors/indexes/removal.h"
#include "advisors/rules.h"
#include "base/text.h"
#include "model/server/live.h"
#include "model/traits.h"

namespace headroom::advisors {
namespace {

using namespace indexes;

// Fewer writes than this show neither the index's cost nor that the table was exercised.
constexpr double kLeastWrites = 50;

// A statement of the load that never finished a call has had no chance to use the index.
bool is_awaited(const Index& index, const Run& run) {
  const auto could_use = [&](const Access& access) {
    const auto leads = [&](const Key& key) { return has_key({index.keys.front()}, key); };
    const auto tests = [&](const Filter& filter) { return contains(index.columns, filter.column); };
    return access.table == index.table && !index.keys.empty() &&
           (std::ranges::any_of(access.filters, tests) || std::ranges::any_of(access.order, leads));
  };
  return std::ranges::any_of(run.statements, [&](const Statement& statement) {
    // MariaDB counts the rows that an index gives, so a search that finds none leaves no trace.
    const bool finds_nothing =
        traits_of(run.server.dialect).work_in_rows && statement.work.rows <= 0;
    // What could not be parsed may use any index of a table that it names.
    if (!statement.shape) {
      return statement.calls == 0 &&
             lower_case(statement.sql).find(lower_case(index.table.name)) != std::string::npos;
    }
    return (statement.calls == 0 || finds_nothing) &&
           std::ranges::any_of(statement.shape->accesses, could_use);
  });
}

bool is_unused(const Index& index, const Run& run) {
  return !was_scanned(index) && index.valid && is_optional(index) &&
         !guards_foreign_key(index, run.catalog) && !is_awaited(index, run) &&
         !is_named(index, run);
}

std::optional<Proposal> proposal_for(const Table& table, const Run& run,
                                     const std::vector<Relation>& taken) {
  if (is_tiny(table)) return std::nullopt;
  std::vector<const Index*> unused;
  std::vector<const Index*> all_needless;
  for (const Index* index : run.catalog.indexes_on(table.name)) {
    const bool is_taken = contains(taken, index->name);
    if (!is_taken && is_unused(*index, run)) unused.push_back(index);
    if (index->scans <= 0 && (is_taken || is_unused(*index, run))) all_needless.push_back(index);
  }
  const Table written = with_writes_to(unused, table, run);
  const TableActivity ever = written.all_time.value_or(TableActivity{});
  const double writes =
      std::max(index_writes(written), ever.inserts + ever.updates - ever.heap_only_updates);
  if (unused.empty() || writes < kLeastWrites) return std::nullopt;

  Proposal proposal = removal_of(unused, table, run);
  // What other rules would drop may, like these, be too little to verify by itself.
  if (all_needless.size() > unused.size()) {
    const Proposal wider = removal_of(all_needless, table, run);
    proposal.options.push_back(wider.options.front());
    proposal.load_share = wider.load_share;
    proposal.finding.severity = wider.finding.severity;
  }
  proposal.finding.summary = fmt::format("Writes to {} maintain {}, which no statement read.",
                                         table.name.label(), names_of(unused));
  proposal.finding.caveats = {unseen_readers_caveat(run)};
  proposal.summary_if_refuted = fmt::format(
      "No statement read {}, but a drop saves little under this load.", names_of(unused));
  return proposal;
}

Advice unused_index(const Run& run) {
  Advice advice;
  if (forces_seeks(run)) {
    return {.not_checked = {{.reason = "statements use FORCESEEK, and one that seldom runs would "
                                       "fail without its index"}}};
  }
  const auto is_cut = [](const Statement& one) { return one.sql.ends_with("…"); };
  if (run.server.record && run.live && std::ranges::any_of(run.statements, is_cut)) {
    return {
        .not_checked = {{.reason = "the part of a statement that was cut off may hold a hint"}}};
  }
  if (traits_of(run.server.dialect).counts_per_opening && run.live &&
      !run.live->facts.counters_seconds) {
    return {.not_checked = {
                {.reason = "AUTO_CLOSE clears the counts of scans whenever the database closes"}}};
  }
  std::vector<Relation> taken = dropped_by(kIndexBlocksHot.in_run(run));
  add_all(taken, dropped_by(kRedundantIndex.in_run(run)));
  for (const Table& table : run.catalog.tables) {
    if (auto proposal = proposal_for(table, run, taken)) advice.proposals.push_back(*proposal);
  }
  return advice;
}

}  // namespace

const Rule kUnusedIndex{.id = "unused-index",
                        .needs = {Evidence::catalog, Evidence::statements, Evidence::writes,
                                  Evidence::index_definitions, Evidence::index_use},
                        .in_run = unused_index,
                        .ruled_out = "No table that is written has an index that is never read.",
                        .fix = Rule::Fix::drops_index};

}  // namespace headroom::advisors
