#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/pages/upkeep.h"
#include "advisors/relief.h"
#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/usage.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"

// Free space in a page lets an update stay there and leave the indexes alone: a heap-only update.
namespace headroom::advisors {
namespace {

constexpr const char* kFillQuestion = "Which fill factor limits fragmentation?";
constexpr double kLeastUpdatesForFill = 20;
constexpr double kLeastMisses = 0.15;  // of the updates that could be heap-only
constexpr double kFewInserts = 0.1;    // for each update

// A row that trebles needs two thirds of its page; rewriting a whole page at once needs half.
constexpr std::array kForGrowingRows{70, 50, 30, 20};
constexpr std::array kForSteadyRows{90, 80, 65, 45};

struct Updates {
  Usage eligible;  // the statements that write no indexed column
  double eligible_rows = 0;
  double missed_rows = 0;  // eligible, and yet not heap-only
  std::set<std::string> columns;
  std::set<std::string> blocking_indexes;
};

std::set<std::string> columns_updated(const Run& run, const Statement& statement,
                                      const Table& table) {
  std::set<std::string> columns;
  if (!statement.shape) return columns;
  for (const Access& access : statement.shape->accesses) {
    if (run.catalog.find_table(access.table) != &table) continue;
    columns.insert(access.columns_written.begin(), access.columns_written.end());
  }
  return columns;
}

std::set<std::string> indexes_with(const Run& run, const Table& table,
                                   const std::set<std::string>& columns) {
  std::set<std::string> names;
  for (const Index* index : run.catalog.indexes_on(table.name)) {
    const auto is_written = [&](const std::string& column) { return columns.contains(column); };
    if (std::ranges::any_of(index->columns, is_written)) names.insert(index->name.label());
  }
  return names;
}

Updates updates_of(const Run& run, const Table& table) {
  Updates updates;
  double blocked_rows = 0;
  updates.eligible = usage_where(run, [&](const Statement& statement) {
    std::set<std::string> columns = columns_updated(run, statement, table);
    if (columns.empty()) return false;
    std::set<std::string> blocking = indexes_with(run, table, columns);
    if (blocking.empty()) {
      updates.columns.merge(columns);
      return true;
    }
    blocked_rows += statement.work.rows;
    updates.blocking_indexes.merge(blocking);
    return false;
  });
  if (updates.eligible.empty()) return updates;
  updates.eligible_rows = std::max(0.0, table.activity.updates - blocked_rows);
  updates.missed_rows = std::max(0.0, updates.eligible_rows - table.activity.heap_only_updates);
  return updates;
}

bool has_fixed_width(const Column& column) {
  constexpr std::array kPrefixes{"smallint", "integer", "bigint", "boolean", "real",     "double",
                                 "time",     "date",    "uuid",   "enum ",   "interval", "money"};
  return !column.type.ends_with("[]") && !column.type.ends_with("range") &&
         std::ranges::any_of(kPrefixes, [&](auto* name) { return column.type.starts_with(name); });
}

// A null takes no room, so filling one in lengthens the row too.
bool rows_may_grow(const Table& table, const Updates& updates) {
  return std::ranges::any_of(updates.columns, [&](const std::string& name) {
    const Column* column = find_column(table, name);
    return !column || !has_fixed_width(*column) ||
           (column->nullable && column->null_share.value_or(1) > 0);
  });
}

bool takes_new_rows(const Table& table, const Updates& updates) {
  return table.activity.inserts >= kFewInserts * updates.eligible_rows;
}

// A row that moves out leaves room for the next update of the same size on its page.
bool loosens_by_itself(const Run& run, const Table& table, const Updates& updates) {
  if (rows_may_grow(table, updates) || takes_new_rows(table, updates)) return false;
  const auto is_single_row = [](const Statement* update) { return rows_per_call(*update) <= 1; };
  double calls = 0;
  for (const Statement* update : updates.eligible.statements) {
    calls += static_cast<double>(update->calls);
  }
  const bool one_at_a_time = std::ranges::all_of(updates.eligible.statements, is_single_row) &&
                             updates.eligible_rows < 2 * calls;
  return one_at_a_time || work_drift(run) <= -limits::kFading;
}

// Whether the updates fall on rows that are already stored. Those whose written columns are still
// null are the backlog that they must get through before they reach a new row.
bool needs_rewrite(const Table& table, const Updates& updates) {
  if (!takes_new_rows(table, updates)) return true;
  std::optional<double> backlog;
  for (const std::string& name : updates.columns) {
    const Column* column = find_column(table, name);
    if (!column || column->null_share.value_or(0) <= 0) continue;
    const double rows = *column->null_share * table.before.rows;
    backlog = std::min(backlog.value_or(rows), rows);
  }
  constexpr double kSoonWorkedOff = 1000;
  return backlog.value_or(0) > std::max(kSoonWorkedOff, table.activity.inserts);
}

std::vector<int> values_to_try(const Table& table, const Updates& updates) {
  std::vector<int> values;
  for (const int percent : rows_may_grow(table, updates) ? kForGrowingRows : kForSteadyRows) {
    if (percent < table.fill_factor) values.push_back(percent);
  }
  return values;
}

// Empty where a lower fill factor may help.
std::string why_not(const Run& run, const Table& table, const Updates& updates) {
  if (table.activity.updates < kLeastUpdatesForFill) return "it is hardly ever updated";
  if (table.activity.heap_only_updates >= (1 - kLeastMisses) * table.activity.updates) {
    return "its updates already stay on their page";
  }
  if (updates.missed_rows < std::max(kLeastUpdatesForFill, kLeastMisses * updates.eligible_rows)) {
    if (updates.blocking_indexes.empty()) return "most of its updates find room on their page";
    return fmt::format("its updates change a column that {} indexes",
                       joined({updates.blocking_indexes.begin(), updates.blocking_indexes.end()}));
  }
  if (vacuum_is_held_back(run)) return "an old snapshot keeps its pages full of dead rows";
  if (loosens_by_itself(run, table, updates)) {
    return "its rows keep their size, so its pages gain free space by themselves";
  }
  if (values_to_try(table, updates).empty()) return "its fill factor is already low";
  return {};
}

Proposal sweep(const Run& run, const Table& table, const Updates& updates) {
  const std::string name = table.name.label();
  const double missed_share = ratio(updates.missed_rows, updates.eligible_rows);
  const bool rewrite = needs_rewrite(table, updates);
  Proposal proposal{.aim = updates.eligible.aim(),
                    .load_share = updates.eligible.share * missed_share,
                    .sweep = "fill factor",
                    .current_x = table.fill_factor,
                    .summary_if_refuted = fmt::format(
                        "A lower fill factor will not help {}: no value that was tried brought a "
                        "lasting gain. Keep {}.",
                        name, table.fill_factor)};
  proposal.aim.depends_on_ageing = true;
  proposal.relief = relief_for_writers(proposal, run);
  proposal.finding = {
      .severity = severity_at(proposal.load_share),
      .subject = {About::table, name},
      .question = kFillQuestion,
      .summary = fmt::format("{} of the updates of {} that change no indexed column find their "
                             "page full, and so write to every index.",
                             format_share(missed_share), name),
      .evidence = {fmt::format("At fill factor {}, {} of {} updates were heap-only.",
                               table.fill_factor, format_number(table.activity.heap_only_updates),
                               format_number(table.activity.updates)),
                   cost_sentence(run, *updates.eligible.statements.front())},
      .caveats = {"Room that updates never use makes the table larger and whole scans slower.",
                  rewrite ? "Existing rows get free space only from a rewrite, which blocks the "
                            "table and needs disk for a second copy; pg_repack does it online."
                          : "New rows take the setting, so no rewrite is needed; rows that are "
                            "already stored stay packed."}};
  for (const int percent : values_to_try(table, updates)) {
    Option option{.action = fmt::format("Set the fill factor of {} to {}{}.", name, percent,
                                        rewrite ? " and rewrite the table" : ""),
                  .change = {SetFillFactor{table.name, percent}},
                  .x = percent};
    if (rewrite) option.change.emplace_back(RewriteTable{table.name});
    proposal.options.push_back(std::move(option));
  }
  return proposal;
}

// Shows by measurement that room is no use to the table whose updates an index keeps from it.
void add_flat_curve(const Run& run, const Table& table, Proposal& answer) {
  const Usage updating = usage_where(run, [&](const Statement& statement) {
    return !columns_updated(run, statement, table).empty();
  });
  if (updates_of(run, table).blocking_indexes.empty() || updating.share < limits::kWarningShare)
    return;
  answer.aim = updating.aim();
  answer.relief = 0;
  answer.sweep = "fill factor of " + table.name.label();
  // Every point gets the rewrite, or the curve would credit the fill factor with its effect.
  for (const int percent : {100, 80, 50}) {
    answer.options.push_back(
        {.action = fmt::format("Set the fill factor to {}.", percent),
         .change = {SetFillFactor{table.name, percent}, RewriteTable{table.name}},
         .x = percent});
  }
}

std::vector<const Table*> most_updated_first(const Run& run) {
  std::vector<const Table*> tables;
  for (const Table& table : run.catalog.tables) {
    if (table.activity.updates > 0) tables.push_back(&table);
  }
  std::ranges::stable_sort(tables, std::greater(),
                           [](const Table* table) { return table->activity.updates; });
  return tables;
}

Advice fill_factor(const Run& run) {
  Advice advice;
  Grid unhelped{.title = "Where a lower fill factor will not help",
                .columns = {"Table", "Fill factor", "Updates", "Heap-only", "Why not"}};
  const std::vector<const Table*> tables = most_updated_first(run);
  for (const Table* table : tables) {
    const Updates updates = updates_of(run, *table);
    const double heap_only = ratio(table->activity.heap_only_updates, table->activity.updates);
    if (updates.eligible.empty() && updates.blocking_indexes.empty() &&
        heap_only < 1 - kLeastMisses) {
      advice.not_checked.push_back(
          {.reason = fmt::format("The statements that update {} could not be parsed.",
                                 table->name.label())});
    } else if (const std::string reason = why_not(run, *table, updates); reason.empty()) {
      advice.proposals.push_back(sweep(run, *table, updates));
    } else {
      unhelped.rows.push_back({table->name.label(), std::to_string(table->fill_factor),
                               format_number(table->activity.updates), format_share(heap_only),
                               reason});
    }
  }
  Finding answer{.subject = {About::server, "other tables"}, .question = kFillQuestion};
  if (!unhelped.rows.empty()) {
    const std::vector<std::string>& busiest = unhelped.rows.front();
    answer.summary =
        advice.proposals.empty()
            ? fmt::format(
                  "A lower fill factor will not help. The most updated table is {}, and {}.",
                  busiest.front(), busiest.back())
            : fmt::format("A lower fill factor will not help {}: {}.", busiest.front(),
                          busiest.back());
    answer.grids.push_back(std::move(unhelped));
  } else if (!advice.proposals.empty()) {
    return advice;
  } else if (advice.not_checked.empty()) {
    answer.summary =
        "A lower fill factor will not help here: it makes room for updates, and this load has "
        "none.";
  } else {
    answer.summary = "No fill factor can be advised: the load's updates could not be parsed.";
  }
  Proposal verdict{.finding = std::move(answer)};
  if (advice.proposals.empty()) {
    verdict.finding.subject = {About::server, "all tables"};
    if (!tables.empty()) add_flat_curve(run, *tables.front(), verdict);
  }
  advice.proposals.push_back(std::move(verdict));
  return advice;
}

}  // namespace

const Rule kFillFactor{
    .id = "fill-factor",
    .needs = {Evidence::catalog, Evidence::statements, Evidence::writes},
    .exemption = [](const Traits& engine) -> std::string_view {
      return engine.fill_factor ? "" : "has no fill factor that keeps room for a table's updates";
    },
    .in_run = fill_factor,
    .on_engines = {{Dialect::sqlserver,
                    sqlserver::fill_factor,
                    {Evidence::index_definitions, Evidence::index_pages}}},
    .ruled_out = "A lower fill factor would not help.",
    .may_explain_cost = true};

}  // namespace headroom::advisors
