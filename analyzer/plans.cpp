#include "analyzer/plans.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "sql/abridge.h"
#include "sql/kinds.h"
#include "sql/mask.h"

namespace headroom::analyzer {
namespace {

constexpr int kMostPlans = 40;
constexpr Duration kTimeForPlans = std::chrono::seconds(8);
constexpr double kLeastShare = 0.005;  // of the load's buffers, or of its time
constexpr double kSlowPlanningMs = 1;
constexpr Duration kLimit = std::chrono::seconds(2);

void remove_literals(PlanNode& node, Dialect dialect) {
  for (std::string& detail : node.details) detail = without_literals(detail, dialect);
  for (PlanNode& child : node.children) remove_literals(child, dialect);
}

Unseen gap(const Statement& statement, std::string_view cause) {
  return {Evidence::plans, fmt::format("'{}' was measured, but {}", label_of(statement), cause)};
}

// As the client saw it where we can, since the server does not count planning.
double time_taken(const Statement& statement) {
  return std::max(statement.total_ms(), statement.latency_ms.sum() * statement.weight);
}

// The larger of each one's shares of the buffers and of the time. 1 for one that timed out.
std::vector<std::pair<double, StatementClass*>> by_share(std::vector<StatementClass>& classes) {
  double buffers = 0;
  double server_ms = 0;
  double client_ms = 0;
  for (const StatementClass& one : classes) {
    if (one.statement.nested) continue;
    buffers += one.statement.work.buffers * one.statement.weight;
    server_ms += one.statement.total_ms();
    client_ms += time_taken(one.statement);
  }
  std::vector<std::pair<double, StatementClass*>> shares;
  for (StatementClass& one : classes) {
    const Statement& it = one.statement;
    const double share =
        std::max({ratio(it.work.buffers * it.weight, buffers), ratio(it.total_ms(), server_ms),
                  ratio(time_taken(it), client_ms)});
    shares.emplace_back(count_of(it.errors, FailureKind::timeout) > 0 ? 1 : share, &one);
  }
  std::ranges::stable_sort(shares, std::greater(), [](const auto& one) { return one.first; });
  return shares;
}

// A client that takes much longer than the server's count, for a statement that is slow to plan, is
// having it planned each time.
void add_planning(Statement& statement, double round_trip_ms) {
  if (!statement.plan || statement.latency_ms.empty()) return;
  const double uncounted = statement.latency_ms.quantile(0.5) - round_trip_ms -
                           ratio(statement.work.server_ms, statement.calls);
  const double ms = std::min(uncounted, statement.plan->planning_ms.value_or(0));
  if (ms >= kSlowPlanningMs) statement.planning_ms = ms;
}

// Returns why not, where it fails. We never see a nested statement's parameters, so only one that
// has none can be explained.
std::string explain(StatementClass& one, Dialect dialect, db::Probes& probes) {
  std::string why_not;
  std::optional<PlanNode>& plan = one.statement.plan;
  const auto run = [&] {
    return probes.explain(one.sample_sql.empty() ? one.source : one.sample_sql,
                          one.sample_parameters, kLimit, why_not);
  };
  plan = run();
  // A session's first call also reads the catalog and compiles triggers.
  constexpr double kWarmMs = 0.3;
  constexpr double kQuickMs = 50;
  if (plan && (plan->planning_ms >= kSlowPlanningMs || plan->ms >= kWarmMs) &&
      plan->ms < kQuickMs) {
    if (std::optional<PlanNode> warm = run()) {
      warm->ms = std::min(warm->ms, plan->ms);
      warm->planning_ms = std::min(warm->planning_ms, plan->planning_ms);
      plan = std::move(warm);
    }
  }
  if (plan) remove_literals(*plan, dialect);
  return why_not;
}

}  // namespace

void add_plan(std::vector<StatementClass>& classes, const std::string& sql, Dialect dialect,
              db::Probes& probes) {
  const std::string key = class_key(sql, dialect);
  for (StatementClass& one : classes) {
    if (class_key(one.statement.sql, dialect) == key) explain(one, dialect, probes);
  }
}

std::vector<Unseen> add_plans(std::vector<StatementClass>& classes, double round_trip_ms,
                              Dialect dialect, db::Probes& probes) {
  const auto end = Clock::now() + kTimeForPlans;
  std::vector<Unseen> gaps;
  int tried = 0;
  for (const auto& [share, one] : by_share(classes)) {
    Statement& statement = one->statement;
    if (!statement.shape) gaps.push_back(gap(statement, "could not be parsed"));
    const std::optional<Shape>& shape = statement.shape;
    const bool is_utility = shape && shape->accesses.empty() && shape->functions.empty();
    if (is_utility || is_sleep(scan(statement.sql, dialect)) || share < kLeastShare ||
        tried++ >= kMostPlans || Clock::now() > end) {
      continue;
    }
    const std::string why_not = explain(*one, dialect, probes);
    add_planning(statement, round_trip_ms);
    const bool reads_tables = !shape || !shape->accesses.empty();
    if (!statement.plan && !one->sample_sql.empty() && reads_tables)
      gaps.push_back(gap(statement, "could not be explained: " + why_not));
  }
  return gaps;
}

}  // namespace headroom::analyzer
