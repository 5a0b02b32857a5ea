#include "advisors/planner/estimates.h"

#include <cmath>

#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/indexes/lookup.h"
#include "advisors/wording.h"
#include "base/units.h"

namespace headroom::advisors {
namespace {

constexpr double kTimesOff = 4;
constexpr double kEnoughToMislead = 30;  // rows

// A scan that a limit stops early shows only how dense its rows were.
bool is_misjudged(const PlanNode& scan, const Table& table) {
  const auto finds_more = [](const PlanNode& step) {
    return step.rows > kTimesOff * step.estimated_rows && step.rows_met() >= kEnoughToMislead;
  };
  // A plain index scan does not show what was expected of the index, only that it was a poor one.
  const bool has_poor_index =
      !scan.index.empty() && scan.estimated_rows <= 1 && scan.rows_removed >= kEnoughToMislead;
  if (finds_more(scan) || has_poor_index ||
      (scan.operation.starts_with("Bitmap") && std::ranges::any_of(scan.children, finds_more))) {
    return true;
  }
  const double met = scan.rows + scan.rows_removed;
  const double expected = scan.access->limited
                              ? met * ratio(scan.estimated_rows, indexes::rows_of(table))
                              : scan.estimated_rows;
  return expected >= kEnoughToMislead && expected > kTimesOff * (scan.rows + 1);
}

Option analyzed_after(Step step, const Table& table, std::string action, std::string subject) {
  return {.action = std::move(action),
          .change = {std::move(step), Analyze{table.name}},
          .subject = {About::column, std::move(subject)}};
}

void add_for_column(const Filter& filter, const PlanNode& scan, const Table& table,
                    std::vector<Option>& options) {
  constexpr int kFineTarget = 1000;
  const Column* column = find_column(table, filter.column);
  if (!column || !filter.expression.empty()) return;
  const std::string name = table.name.label() + "." + column->name;
  if (column->statistics_target < kFineTarget) {
    options.push_back(analyzed_after(
        SetStatisticsTarget{table.name, column->name, kFineTarget}, table,
        fmt::format("Raise the statistics target of {} to {}.", name, kFineTarget), name));
    options.back().caveats = {"ANALYZE then reads ten times as many rows of the table."};
  }
  const bool has_one_value =
      filter.comparison == Comparison::equal || filter.comparison == Comparison::join;
  if (!has_one_value || !filter.constants.empty() || scan.access->limited || column->distinct_given)
    return;
  // ANALYZE finds too few values where equal ones lie together. As a share, it grows with the
  // table.
  const double rows_of_a_value = round_up(scan.rows);
  if (kTimesOff * column->distinct_values.value_or(HUGE_VAL) >
      indexes::rows_of(table) / rows_of_a_value)
    return;
  options.push_back(analyzed_after(
      SetDistinctValues{table.name, column->name, -1 / rows_of_a_value}, table,
      fmt::format("Tell the planner that a value of {} has about {} rows (n_distinct).", name,
                  format_number(rows_of_a_value)),
      name));
  options.back().caveats = {"That figure stays, however the data changes."};
}

}  // namespace

std::vector<Option> better_estimates(const PlanNode& plan, const Catalog& catalog,
                                     std::vector<std::string>& evidence) {
  constexpr std::size_t kMostKeys = 8;  // that CREATE STATISTICS takes
  std::vector<Option> all;
  for (const PlanNode* scan : steps_of(plan)) {
    const Table* table = scan->access ? catalog.find_table(scan->access->table) : nullptr;
    if (!table || indexes::is_tiny(*table) || !is_misjudged(*scan, *table)) continue;
    indexes::add_once(
        evidence,
        fmt::format("The planner expected {} rows from {}, and the scan read {} to keep {}.",
                    format_number(scan->estimated_rows), table->name.label(),
                    format_number(scan->rows + scan->rows_removed), format_number(scan->rows)));
    std::vector<Key> keys;
    std::vector<Option> options;
    for (const Filter& filter : scan->access->filters) {
      const Key key =
          indexes::is_test(filter) ? Key{.expression = filter.expression} : indexes::key_of(filter);
      // ANALYZE computes the expression, and must never fail.
      if (filter.comparison != Comparison::join && keys.size() < kMostKeys &&
          !indexes::can_fail(key.expression, *table))
        indexes::add_once(keys, key);
      add_for_column(filter, *scan, *table, options);
    }
    if (keys.size() > 1 || (keys.size() == 1 && !keys.front().expression.empty())) {
      const std::string name = indexes::describe({table->name, keys});
      options.insert(options.begin(),
                     analyzed_after(CreateStatistics{table->name, keys}, *table,
                                    fmt::format("Create extended statistics on {}.", name), name));
    }
    for (Option& option : options) {
      if (std::ranges::count(all, option.change, &Option::change) == 0)
        all.push_back(std::move(option));
    }
  }
  return all;
}

}  // namespace headroom::advisors
