#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/pages/upkeep.h"
#include "advisors/relief.h"
#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/traits.h"

// A burst that is tiny beside a table's history can still be all of its queued rows, and the
// planner goes on believing that there are none.
namespace headroom::advisors {
namespace {

constexpr double kLeastStaleRows = 50;
constexpr double kMisjudged = 10;       // times
constexpr double kCostlyBuffers = 100;  // a call

// Too few rows prove nothing: a LIMIT or a join may have stopped the scan early.
const PlanNode* underestimated_scan(const Run& run, const Statement& statement,
                                    const Table& table) {
  for (const PlanNode* scan : scans_of(run, statement, table)) {
    if (scan->rows >= kLeastStaleRows && scan->rows >= kMisjudged * scan->estimated_rows)
      return scan;
  }
  return nullptr;
}

bool was_stale_at_start(const Table& table) {
  constexpr double kShareOfTable = 0.005;
  if (!table.analyzed) return table.before.rows >= kLeastStaleRows;
  return table.rows_changed_since_analyze.value_or(0) >=
         std::max(kLeastStaleRows, kShareOfTable * table.before.rows);
}

// Where fresh statistics still misjudge, columns are correlated and another ANALYZE will not help.
bool may_be_stale(const Table& table) {
  const bool changes_unseen = !table.autovacuum.enabled || is_lax(analyze_trigger(table), table);
  return !table.analyzed ||
         table.rows_changed_since_analyze.value_or(kLeastStaleRows) >= kLeastStaleRows ||
         (changes_unseen && rows_written(table) >= kLeastStaleRows);
}

Usage misled_statements(const Run& run, const Table& table) {
  if (!may_be_stale(table)) return {};
  const auto is_planned = [](const Access& access) {
    return !access.filters.empty() || access.limited;
  };
  return usage_where(run, [&](const Statement& statement) {
    // A plan that shows nothing amiss outweighs a count of changes that is ordinary churn.
    const bool is_churn = table.analyzed && statement.plan &&
                          table.rows_changed_since_analyze.value_or(0) < rows_written(table);
    return underestimated_scan(run, statement, table) != nullptr ||
           (was_stale_at_start(table) && !is_churn &&
            buffers_per_call(statement) >= kCostlyBuffers &&
            has_access(run, statement, table, is_planned));
  });
}

// Fresh statistics save much or nothing, as the plan changes or not. Without a plan to show the
// mistake, that takes another plan to choose, and enough changed rows to explain the cost.
double buffers_misplanned(const Run& run, const Statement& statement, const Table& table) {
  constexpr double kLikely = 0.6;
  constexpr double kMuchOfTable = 0.1;
  constexpr double kBuffersForARow = 4;
  constexpr double kSteadySeconds = 3600;
  const double buffers = buffers_per_call(statement);
  if (underestimated_scan(run, statement, table)) return buffers;
  const auto has_choice = [&](const Access& access) {
    return std::ranges::count(access.filters, Comparison::join, &Filter::comparison) > 0 ||
           std::ranges::any_of(run.catalog.indexes_on(table.name),
                               [&](const Index* index) { return could_read(access, *index); });
  };
  if (!has_access(run, statement, table, has_choice)) return 0;
  const double changed = table.rows_changed_since_analyze.value_or(0);
  const double share = table.analyzed ? ratio(changed, table.before.rows) : 1;
  // A steady load leaves the spread of values as it was, however many rows it changes.
  const bool is_steady = run.live && table.analyzed && table.autovacuum.enabled &&
                         changed <= kSteadySeconds * ratio(rows_written(table), run.load.seconds);
  if (is_steady) return buffers * std::min(share, kMuchOfTable);
  const auto mentions = static_cast<double>(
      std::ranges::count(statement.shape->accesses, table.name, &Access::table));
  const bool reads_those =
      buffers <= kBuffersForARow * changed * mentions && !scans_whole(run, statement, table);
  return buffers * (share >= kMuchOfTable || reads_those ? kLikely : share);
}

Option refresh(const Table& table, bool has_autovacuum) {
  const std::string name = table.name.label();
  if (!has_autovacuum || (table.autovacuum.enabled && !is_lax(analyze_trigger(table), table))) {
    return {.action = fmt::format("Analyse {}.", name), .change = {Analyze{table.name}}};
  }
  // Soon enough to catch another burst like this one.
  constexpr double kLeastTrigger = 100;
  const auto advised = static_cast<double>(advised_trigger(table));
  const double burst = table.rows_changed_since_analyze.value_or(0);
  const auto rows = static_cast<std::int64_t>(
      burst < kLeastStaleRows ? advised
                              : round_down(std::clamp(burst / 2, kLeastTrigger, advised)));
  return {.action = fmt::format("Analyse {} now, and again after every {}.", name,
                                format_count(rows, "changed row")),
          .change = {SetAutovacuum{.table = table.name, .analyze_after_rows = rows},
                     Analyze{table.name}}};
}

std::vector<std::string> evidence_of(const Run& run, const Table& table, const Usage& misled) {
  std::vector evidence{cost_sentence(run, *misled.statements.front())};
  for (const Statement* statement : misled.statements) {
    const PlanNode* scan = underestimated_scan(run, *statement, table);
    if (!scan) continue;
    evidence.push_back(fmt::format("The planner expected {} of its rows, and found {}.",
                                   format_number(scan->estimated_rows), format_number(scan->rows)));
    break;
  }
  if (table.analyzed && table.rows_changed_since_analyze && traits_of(run.server.dialect).vacuum) {
    evidence.push_back(fmt::format(
        "{} rows had changed since the last ANALYZE, and {}.",
        format_number(*table.rows_changed_since_analyze),
        table.autovacuum.enabled ? "autovacuum waits for " + format_number(analyze_trigger(table))
                                 : "autovacuum is off"));
  }
  return evidence;
}

Advice stale_statistics(const Run& run) {
  const bool has_autovacuum = traits_of(run.server.dialect).vacuum;
  Advice advice;
  for (const Table& table : run.catalog.tables) {
    const Usage misled = misled_statements(run, table);
    if (misled.empty()) continue;
    const std::string name = table.name.label();
    advice.proposals.push_back(
        {.finding =
             {.severity = severity_at(misled.share),
              .subject = {About::table, name},
              .summary = table.analyzed
                             ? fmt::format("The planner's statistics for {} no longer "
                                           "describe its rows.",
                                           name)
                             : fmt::format("The planner has no statistics for {}.", name),
              .evidence = evidence_of(run, table, misled),
              .caveats =
                  {has_autovacuum
                       ? "Autovacuum may come a minute late: a client that loads rows in "
                         "bulk should run ANALYZE itself."
                       : "A client that loads rows in bulk should refresh the statistics itself."}},
         .aim = misled.aim(),
         .options = {refresh(table, has_autovacuum)},
         .load_share = misled.share,
         .summary_if_refuted = fmt::format(
             "The statistics for {} lag behind its rows, but fresh ones bring no better plan.",
             name)});
    blame(
        misled, [&](const Statement& one) { return buffers_misplanned(run, one, table); },
        advice.proposals.back().finding);
  }
  return advice;
}

}  // namespace

const Rule kStaleStatistics{
    .id = "stale-statistics",
    .needs = {Evidence::catalog, Evidence::statements, Evidence::writes, Evidence::rows_changed},
    .in_run = stale_statistics,
    .on_engines = {{Dialect::sqlserver,
                    sqlserver::stale_statistics,
                    {Evidence::settings, Evidence::index_definitions, Evidence::statements},
                    "No table's statistics are out of date."}},
    .ruled_out = "No costly statement reads a table whose statistics lag.",
    .may_explain_cost = true,
    .wastes_reads = true,
    .predicts_relief = true};

}  // namespace headroom::advisors
