#include <algorithm>

#include <fmt/core.h>

#include "advisors/account/effort.h"
#include "advisors/failed_tries.h"
#include "advisors/rules.h"
#include "advisors/snippets.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/usage.h"
#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"
#include "sql/kinds.h"

namespace headroom::advisors {
namespace {

constexpr double kLeastHistoryRows = 10'000;  // a smaller table is rightly read whole

// Not so a DISTINCT, or the latest row of each group, which could skip nearly all of them.
bool needs_its_rows(const Run& run, const Statement& statement) {
  const std::optional<PlanEffort> plan = effort_of(statement).plan;
  return adds_up(scan(statement.sql, run.server.dialect)) || (plan && plan->rows_summed > 0);
}

// Where a statement wants most of the rows, an index can only thin them out, never skip them.
bool sums_up_everything(const Run& run, const Statement& statement, const Table& table) {
  constexpr double kFewResults = 0.1;  // for each row of the table; an export returns them all
  const std::vector<const PlanNode*> scans = scans_of(run, statement, table);
  // A join may read rows that it does not want, and only a plan shows what a condition lets pass.
  const auto may_want_all = [&](const Access& access) {
    return !access.limited && access.write == Write::none &&
           std::ranges::count(access.filters, Comparison::join, &Filter::comparison) == 0 &&
           (access.filters.empty() || (!scans.empty() && statement.shape->accesses.size() == 1));
  };
  double rows_wanted = 0;
  for (const PlanNode* scan : scans) rows_wanted += scan->rows * scan->loops;
  return has_access(run, statement, table, may_want_all) && needs_its_rows(run, statement) &&
         rows_per_call(statement) <= kFewResults * table.before.rows &&
         (scans.empty() || rows_wanted >= table.before.rows / 2);
}

Proposal read_whole(const Run& run, const Table& table, const Usage& readers) {
  constexpr double kCostlyBuffers = 500;  // a call
  const Statement& costliest = *readers.statements.front();
  const std::string name = table.name.label();
  return {
      .finding = {.severity = buffers_per_call(costliest) >= kCostlyBuffers &&
                                      !is_rare_roll_up(costliest, run)
                                  ? severity_at(readers.share)
                                  : Severity::note,
                  .actor = Actor::configuration,
                  .subject = {About::table, name},
                  .summary =
                      fmt::format("A statement reads most of the {} rows of {} on each call, so "
                                  "it slows down in step with the history that is kept.",
                                  format_number(table.before.rows), name),
                  .action = "Shorten the retention and purge or archive finished rows in "
                            "batches, or keep running totals instead of counting history.",
                  .evidence = {cost_sentence(run, costliest),
                               fmt::format("The table takes {}.",
                                           format_bytes(table.before.bytes))},
                  .caveats = {"A purge deletes data, so it is never in apply.sql. Whole scans "
                              "gain only once the table is rewritten, by an online tool or in a "
                              "maintenance window."},
                  .snippets = {batched_delete(run, table)}},
      .aim = readers.aim(),
      .load_share = readers.share};
}

bool only_grows(const Table& table) {
  constexpr double kFewDeletes = 0.01;  // for each insert
  // A live store's purge may have run before we watched.
  const TableActivity ever = table.all_time.value_or(table.activity);
  return table.activity.inserts > 0 && ever.deletes < kFewDeletes * ever.inserts;
}

// MariaDB does not count the rows that a cascade removes.
bool is_purged_unseen(const Run& run, const Table& table, std::size_t depth = 0) {
  constexpr std::size_t kDeepest = 4;
  if (traits_of(run.server.dialect).counts_cascades || depth == kDeepest) return false;
  return std::ranges::any_of(run.catalog.foreign_keys, [&](const ForeignKey& key) {
    const Table* parent = key.table == table.name ? run.catalog.find_table(key.parent) : nullptr;
    return parent && key.on_delete == "cascade" &&
           (parent->activity.deletes > 0 || is_purged_unseen(run, *parent, depth + 1));
  });
}

double bytes_per_row(const Run& run, const Table& table) {
  double bytes = table.after.bytes;
  for (const Index* index : run.catalog.indexes_on(table.name)) {
    if (!index->clustered) bytes += index->after.bytes;
  }
  return ratio(bytes, table.after.rows);
}

Finding unpurged(const Run& run, const std::vector<const Table*>& tables) {
  Grid grid{.title = "Growth, with indexes",
            .columns = {"Table", "Rows", "Added in the run", "Each million rows more"}};
  std::vector<std::string> names;
  for (const Table* table : tables) {
    names.push_back(table->name.label());
    grid.rows.push_back({names.back(), format_number(table->after.rows),
                         format_number(table->activity.inserts),
                         format_bytes(1e6 * bytes_per_row(run, *table))});
  }
  return {.actor = Actor::configuration,
          .subject = {About::server, "retention"},
          .summary = fmt::format("This load adds rows to {} and removes next to none, so the store "
                                 "grows without bound unless a purge runs at other times.",
                                 joined(names)),
          .grids = {std::move(grid)},
          .snippets = {batched_delete(run, *tables.front())}};
}

Advice history_growth(const Run& run) {
  Advice advice;
  std::vector<const Table*> growing;
  for (const Table& table : run.catalog.tables) {
    if (table.before.rows < kLeastHistoryRows) continue;
    const Usage readers = usage_where(
        run, [&](const Statement& statement) { return sums_up_everything(run, statement, table); });
    if (!readers.empty()) {
      advice.proposals.push_back(read_whole(run, table, readers));
    } else if (only_grows(table) && !is_purged_unseen(run, table)) {
      growing.push_back(&table);
    }
  }
  if (!growing.empty()) advice.proposals.push_back({.finding = unpurged(run, growing)});
  return advice;
}

}  // namespace

const Rule kHistoryGrowth{.id = "history-growth",
                          .needs = {Evidence::catalog, Evidence::statements, Evidence::writes},
                          .in_run = history_growth,
                          .on_engines = {{Dialect::sqlserver,
                                          sqlserver::history_growth,
                                          {Evidence::settings, Evidence::files},
                                          "The store has room to grow."}},
                          .ruled_out = "No statement adds up all of a large table.",
                          .may_explain_cost = true,
                          .wastes_reads = true};

}  // namespace headroom::advisors
