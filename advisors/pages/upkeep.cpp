#include "advisors/pages/upkeep.h"

#include <algorithm>

#include "advisors/wording.h"

namespace headroom::advisors {

double rows_churned(const Table& table) { return table.activity.updates + table.activity.deletes; }

double rows_written(const Table& table) { return rows_churned(table) + table.activity.inserts; }

double vacuum_trigger(const Table& table) {
  return table.autovacuum.vacuum_threshold +
         table.autovacuum.vacuum_scale_factor * table.before.rows;
}

double analyze_trigger(const Table& table) {
  return table.autovacuum.analyze_threshold +
         table.autovacuum.analyze_scale_factor * table.before.rows;
}

std::int64_t advised_trigger(const Table& table) {
  // Each vacuum reads every index whole, so a larger table must be allowed more dead rows.
  constexpr double kLeastRows = 1000;
  constexpr double kShareOfTable = 0.002;
  return static_cast<std::int64_t>(
      round_down(std::max(kLeastRows, kShareOfTable * table.before.rows)));
}

bool is_lax(double trigger, const Table& table) {
  constexpr double kSlack = 5;
  return trigger > kSlack * static_cast<double>(advised_trigger(table));
}

std::optional<double> fullness(const IndexSize& size) {
  if (size.density) return *size.density * (1 - size.empty_pages_share);
  if (size.empty_pages_share > 0) return 0;
  return std::nullopt;
}

bool is_sparse(const IndexSize& size) {
  // Page splits alone leave a b-tree between half and nine tenths full.
  constexpr double kSparse = 0.4;
  constexpr double kLeastBytes = 16 * 8192;
  return size.bytes >= kLeastBytes && fullness(size).value_or(1) < kSparse;
}

const OldSnapshot* lasting_snapshot(const Run& run) {
  constexpr double kMostOfRun = 0.5;
  constexpr double kLeastAgeMs = 200;
  const std::optional<OldSnapshot>& oldest = run.activity.oldest_snapshot;
  if (!oldest || oldest->share_of_run < kMostOfRun || oldest->transactions_behind <= 0) {
    return nullptr;
  }
  const double least_ms = std::max(kLeastAgeMs, kMostOfRun * run.load.seconds * 1e3);
  return oldest->age_ms >= least_ms ? &*oldest : nullptr;
}

bool is_foreground(const Run& run, const OldSnapshot& snapshot) {
  const auto statement = std::ranges::find(run.statements, snapshot.sql, &Statement::sql);
  if (statement == run.statements.end()) return false;
  // Where a background script sends the same text, it is the likelier holder.
  return !statement->operations.empty() &&
         std::ranges::all_of(statement->operations, [&](const std::string& name) {
           const Operation* operation = run.find_operation(name);
           return operation && !operation->background;
         });
}

bool vacuum_is_held_back(const Run& run) {
  const OldSnapshot* snapshot = lasting_snapshot(run);
  return snapshot && !is_foreground(run, *snapshot);
}

double work_drift(const Run& run) {
  const std::vector<double>& trend = run.work_trend;
  return trend.size() < 2 || trend.front() <= 0 ? 0 : trend.back() / trend.front() - 1;
}

}  // namespace headroom::advisors
