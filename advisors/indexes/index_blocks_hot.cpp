#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/indexes/lookup.h"
#include "advisors/relief.h"
#include "advisors/rules.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"
#include "model/traits.h"

namespace headroom::advisors {
namespace {

using namespace indexes;

constexpr double kLeastUpdates = 50;
constexpr double kLeastBlockedShare = 0.01;
constexpr int kRoomyFillFactor = 80;

// Updates of a table that would be heap-only, were it not for the same few indexes.
struct Blockage {
  std::vector<const Index*> blockers;
  std::vector<std::string> columns;  // the indexed ones that are written
  std::vector<const Statement*> statements;
  double updates = 0;
};

std::vector<Blockage> blockages_of(const Table& table, const Run& run) {
  std::vector<Blockage> all;
  for (const Statement* statement : writers_of(run, table.name, {Write::update})) {
    std::vector<std::string> written;
    for (const Access& access : statement->shape->accesses) {
      if (access.table == table.name) add_all(written, access.columns_written);
    }
    Blockage found;
    for (const Index* index : run.catalog.indexes_on(table.name)) {
      for (const std::string& column : index->columns) {
        if (!contains(written, column)) continue;
        add_once(found.blockers, index);
        add_once(found.columns, column);
      }
    }
    if (found.blockers.empty()) continue;
    auto same = std::ranges::find(all, found.blockers, &Blockage::blockers);
    Blockage& blockage = same == all.end() ? all.emplace_back(found) : *same;
    add_all(blockage.columns, found.columns);
    blockage.statements.push_back(statement);
    blockage.updates += std::max(statement->work.rows, static_cast<double>(statement->calls));
  }
  std::ranges::stable_sort(all, std::greater{}, &Blockage::updates);
  return all;
}

// The index entries that the updates add, and the dead ones that later lookups step over.
double buffers_lost(const Blockage& blockage, const Table& table, const Run& run) {
  const double updates =
      std::min(blockage.updates, table.activity.updates - table.activity.heap_only_updates);
  if (updates < kLeastUpdates) return 0;
  double spent = 0;
  for (const Statement* statement : blockage.statements) spent += statement->work.buffers;
  const auto indexes = static_cast<double>(run.catalog.indexes_on(table.name).size());
  return std::min(spent, updates * (indexes + 1) * kDescentBuffers);
}

// The index without the written columns. Empty where it then loses its point: its leading key, its
// predicate, or the order that some statement takes from it.
std::optional<CreateIndex> narrowed(const Index& index, const Blockage& blockage, const Run& run) {
  const auto is_written = [&](const std::string& name) { return contains(blockage.columns, name); };
  const auto is_lost = [&](const Key& key) { return key.column.empty() || is_written(key.column); };
  const auto can_stay = [&](const Filter& filter) {
    return !is_written(filter.column) && filter.comparison != Comparison::other &&
           filter.comparison != Comparison::range && filter.comparison != Comparison::prefix &&
           (!filter.constants.empty() || filter.comparison == Comparison::is_null ||
            filter.comparison == Comparison::is_not_null);
  };
  const auto sorts_by_it = [&](const Access& access) {
    return access.table == index.table && access.limited &&
           std::ranges::any_of(access.order, [&](const Key& key) {
             return is_lost(key) && has_key(index.keys, key);
           });
  };
  for (const Statement& statement : run.statements) {
    if (statement.shape && std::ranges::any_of(statement.shape->accesses, sorts_by_it)) return {};
  }
  CreateIndex layout = layout_of(index);
  layout.keys.erase(std::ranges::find_if(layout.keys, is_lost), layout.keys.end());
  std::erase_if(layout.included, is_written);
  if (index.method != "btree" || !index.plain_keys || layout.keys.empty() ||
      !std::ranges::all_of(index.filters, can_stay)) {
    return std::nullopt;
  }
  return layout;
}

// Drops each blocker that readers can spare and narrows the others. Empty where one must stay.
std::optional<Option> unblocking(const Blockage& blockage, const Table& table, const Run& run,
                                 double saving) {
  Option option;
  std::vector<std::string> layouts;
  for (const Index* index : blockage.blockers) {
    if (!is_optional(*index) || !index->valid) return std::nullopt;
    const bool guards = guards_foreign_key(*index, run.catalog);
    if (!was_scanned(*index) && !guards) continue;
    if (const std::optional<CreateIndex> layout = narrowed(*index, blockage, run)) {
      add_once(option.change, Step(*layout));
      add_once(layouts, describe(*layout));
    } else if (guards || index->scans * pages_of(table) > saving / 2) {
      return std::nullopt;
    }
  }
  add_all(option.change, drop_all(blockage.blockers));
  option.action = layouts.empty()
                      ? "Drop " + names_of(blockage.blockers)
                      : fmt::format("Replace {} with an index on {}", names_of(blockage.blockers),
                                    joined(layouts, ", and one on "));
  return option;
}

// A heap-only update also needs room in the row's page, so neither change may pay alone.
std::vector<Option> with_and_without_room(const Option& option, const Table& table) {
  std::vector<Option> options{{option.action + ".", option.change}};
  if (table.fill_factor <= kRoomyFillFactor || is_tiny(table)) return options;
  // Where the updates follow inserts, new rows take the room without a rewrite, and need more of it
  // since they are still to be filled in.
  constexpr double kInsertsForEachUpdate = 0.1;
  if (table.activity.inserts >= kInsertsForEachUpdate * table.activity.updates) {
    for (const int percent : {55, 30}) {
      Option& lower = options.emplace_back(option);
      lower.action +=
          fmt::format(", and set the fill factor of {} to {}.", table.name.label(), percent);
      lower.change.emplace_back(SetFillFactor{table.name, percent});
    }
  }
  Option& roomy = options.emplace_back(option);
  roomy.action += fmt::format(", and rewrite {} with a fill factor of {}.", table.name.label(),
                              kRoomyFillFactor);
  roomy.change.emplace_back(SetFillFactor{table.name, kRoomyFillFactor});
  roomy.change.emplace_back(RewriteTable{table.name});
  return options;
}

Finding finding_for(const Blockage& blockage, const Table& table, const Run& run) {
  const std::string names = names_of(blockage.blockers);
  Finding finding{.subject = {About::index, names}};
  finding.summary =
      fmt::format("Each update of {} in {} writes to every index of the table, because of {}.",
                  joined(blockage.columns), table.name.label(), names);
  finding.evidence = {
      fmt::format("{} of the {} updates of {} were heap-only; the table has {}.",
                  format_share(ratio(table.activity.heap_only_updates, table.activity.updates)),
                  format_number(table.activity.updates), table.name.label(),
                  format_count(run.catalog.indexes_on(table.name).size(), "index", "indexes"))};
  for (const Index* index : blockage.blockers) {
    finding.evidence.push_back(
        fmt::format("{} had {}, and went from {} to {}.", index->name.label(),
                    format_count(static_cast<std::uint64_t>(index->scans), "scan"),
                    format_bytes(index->before.bytes), format_bytes(index->after.bytes)));
  }
  finding.caveats = {fmt::format("A search by {} alone will read the whole table, now {}.",
                                 joined(blockage.columns, " or "), format_bytes(table.after.bytes)),
                     unseen_readers_caveat(run)};
  return finding;
}

// The table's costliest blockage that can be lifted. Any other shows once that is gone.
std::optional<Proposal> proposal_for(const Table& table, const Run& run) {
  for (const Blockage& blockage : blockages_of(table, run)) {
    const double saving = buffers_lost(blockage, table, run);
    const std::optional<Option> option = unblocking(blockage, table, run, saving);
    if (!option || share_of_load(run, saving) < kLeastBlockedShare) continue;
    Proposal proposal{.finding = finding_for(blockage, table, run),
                      .aim = aim_at(blockage.statements),
                      .options = with_and_without_room(*option, table),
                      .load_share = share_of_load(run, saving)};
    proposal.aim.depends_on_ageing = true;
    proposal.relief = relief_for_writers(proposal, run);
    proposal.finding.action = proposal.options.front().action;
    if (proposal.load_share >= limits::kWarningShare) proposal.finding.severity = Severity::warning;
    proposal.summary_if_refuted = fmt::format(
        "Updates of {} are not heap-only because of {}, but changing that did not help.",
        table.name.label(), names_of(blockage.blockers));
    return proposal;
  }
  return std::nullopt;
}

Advice index_blocks_hot(const Run& run) {
  if (!traits_of(run.server.dialect).heap_only_updates) return {};
  Advice advice;
  for (const Table& table : run.catalog.tables) {
    if (auto proposal = proposal_for(table, run)) advice.proposals.push_back(*proposal);
  }
  return advice;
}

}  // namespace

const Rule kIndexBlocksHot{
    .id = "index-blocks-hot",
    .needs = {Evidence::catalog, Evidence::statements, Evidence::writes,
              Evidence::index_definitions},
    .exemption = [](const Traits& engine) -> std::string_view {
      return engine.heap_only_updates ? "" : "updates only the indexes whose columns change";
    },
    .in_run = index_blocks_hot,
    .ruled_out = "No removable index makes updates expensive.",
    .causes = {{{&kStaleStatistics, &kAutovacuum, &kFillFactor}, Cause::Test::same_statement}},
    .fix = Rule::Fix::drops_index,
    .may_explain_cost = true};

}  // namespace headroom::advisors
