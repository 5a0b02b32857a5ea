#include "analyzer/plans.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "sql/abridge.h"
#include "sql/kinds.h"
#include "sql/mask.h"
#include "sql/shapes/plan_accesses.h"

namespace headroom::analyzer {
namespace {

constexpr int kMostPlans = 40;
constexpr Duration kTimeForPlans = std::chrono::seconds(8);
constexpr double kLeastShare = 0.005;  // of the load's buffers, or of its time
constexpr double kSlowPlanningMs = 1;
constexpr Duration kLimit = std::chrono::seconds(2);

void remove_literals(PlanNode& node, Dialect dialect) {
  for (std::string& detail : node.details) detail = without_literals(detail, dialect);
  node.clauses = {};
  node.nested.clear();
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

// We never see a nested statement's parameters, so only one that has none can be run again.
std::optional<PlanNode> fresh_plan(const Statement& statement, db::Probes& probes,
                                   std::string& why_not) {
  const SampleCall call =
      statement.samples.empty() ? SampleCall{statement.source} : statement.samples.front();
  const auto run = [&] { return probes.explain(call.sql, call.parameters, kLimit, why_not); };
  std::optional<PlanNode> plan = run();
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
  return plan;
}

// How many times a plan's buffers are off those of the statement's average call, either way.
double times_off(const PlanNode& plan, const Statement& statement) {
  constexpr double kFewBuffers = 10;
  const double times =
      (plan.buffers + kFewBuffers) / (ratio(statement.work.buffers, statement.calls) + kFewBuffers);
  return std::max(times, 1 / times);
}

// The plans that we have of one class.
struct Plans {
  std::vector<PlanNode> executed;
  std::vector<PlanNode> fresh;  // for the slowest call's values, on an idle server

  std::optional<PlanNode> most_typical(const Statement& statement) const {
    constexpr double kAlike = 1.5;
    const auto off = [&](const PlanNode& plan) { return times_off(plan, statement); };
    const auto own = std::ranges::min_element(executed, {}, off);
    const auto other = std::ranges::min_element(fresh, {}, off);
    if (own == executed.end()) return fresh.empty() ? std::nullopt : std::optional(*other);
    if (!fresh.empty() && off(*own) > kAlike * off(*other)) return *other;
    PlanNode plan = *own;
    if (fresh.empty()) return plan;
    plan.planning_ms = other->planning_ms;
    if (plan.generic && !other->generic) plan.custom_work = other->work();
    // The load's own time includes its waits.
    if (other->ms && other->work() >= plan.work() / 4)
      plan.ms = std::min(plan.ms.value_or(*other->ms), *other->ms);
    return plan;
  }
};

class PlanFinder {
 public:
  PlanFinder(std::vector<StatementClass>& classes, Dialect dialect, db::Probes& probes)
      : dialect_(dialect), probes_(probes) {
    for (StatementClass& one : classes) {
      if (one.statement.nested) nested_[class_key(one.statement.sql, dialect)] = &one.statement;
    }
    for (StatementClass& one : classes) {
      for (PlanNode& plan : one.caught) add(one.statement, std::move(plan), &Plans::executed);
    }
  }

  // Returns why not, where that fails.
  std::string explain(const Statement& statement) {
    std::string why_not;
    if (statement.nested && plans_.contains(&statement)) return why_not;
    std::optional<PlanNode> plan = fresh_plan(statement, probes_, why_not);
    if (!plan) return why_not;
    const bool may_be_generic = plans_[&statement].executed.empty() && !statement.samples.empty() &&
                                statement.calls > 5 &&
                                4 * plan->buffers < ratio(statement.work.buffers, statement.calls);
    add(statement, std::move(*plan), &Plans::fresh);
    if (!may_be_generic) return why_not;
    const SampleCall& call = statement.samples.front();
    if (auto generic = probes_.explain_generic(call.sql, call.parameters, kLimit, why_not))
      add(statement, std::move(*generic), &Plans::executed);
    return why_not;
  }

  std::optional<PlanNode> plan_of(const Statement& statement) const {
    return plans_.contains(&statement) ? plans_.at(&statement).most_typical(statement)
                                       : std::nullopt;
  }

 private:
  void add(const Statement& statement, PlanNode plan, std::vector<PlanNode> Plans::*kind) {
    for (PlanNode& inner : std::exchange(plan.nested, {})) {
      const auto found = nested_.find(class_key(inner.clauses.statement, dialect_));
      if (found == nested_.end()) continue;
      if (!statement.nested) found->second->caller = statement.sql;
      (plans_[found->second].*kind).push_back(std::move(inner));
    }
    if (!plan.operation.empty()) (plans_[&statement].*kind).push_back(std::move(plan));
  }

  Dialect dialect_;
  db::Probes& probes_;
  std::map<std::string, Statement*> nested_;  // by class key
  std::map<const Statement*, Plans> plans_;
};

}  // namespace

void add_plan(std::vector<StatementClass>& classes, const std::string& sql, Dialect dialect,
              db::Probes& probes) {
  const std::string key = class_key(sql, dialect);
  PlanFinder finder(classes, dialect, probes);
  for (StatementClass& one : classes) {
    Statement& statement = one.statement;
    if (class_key(statement.sql, dialect) != key) continue;
    finder.explain(statement);
    statement.plan = finder.plan_of(statement);
    if (statement.plan) remove_literals(*statement.plan, dialect);
  }
}

std::vector<Unseen> add_plans(std::vector<StatementClass>& classes, double round_trip_ms,
                              const Catalog& catalog, db::Probes& probes) {
  const auto end = Clock::now() + kTimeForPlans;
  PlanFinder finder(classes, catalog.dialect, probes);
  shapes::States states(catalog);
  std::vector<Unseen> gaps;
  std::vector<std::pair<Statement*, std::string>> wanted;  // with why it has no fresh plan
  for (const auto& [share, one] : by_share(classes)) {
    Statement& statement = one->statement;
    const std::optional<Shape>& shape = statement.shape;
    if (shape) {
      states.recall(*shape);
    } else {
      gaps.push_back(gap(statement, "could not be parsed"));
    }
    const bool is_utility = shape && shape->accesses.empty() && shape->functions.empty();
    if (is_utility || is_sleep(scan(statement.sql, catalog.dialect)) || share < kLeastShare ||
        std::ssize(wanted) >= kMostPlans) {
      continue;
    }
    wanted.emplace_back(&statement, Clock::now() < end ? finder.explain(statement) : "");
  }
  for (const auto& [statement, why_not] : wanted) {
    if (std::optional<PlanNode>& plan = statement->plan = finder.plan_of(*statement)) {
      shapes::add_accesses(*plan, statement->shape, states, catalog);
      remove_literals(*plan, catalog.dialect);
      add_planning(*statement, round_trip_ms);
    } else if (!why_not.empty() && !statement->samples.empty() &&
               (!statement->shape || !statement->shape->accesses.empty())) {
      gaps.push_back(gap(*statement, "could not be explained: " + why_not));
    }
  }
  return gaps;
}

}  // namespace headroom::analyzer
