#include "analyzer/plans.h"

#include <fmt/core.h>

#include "analyzer/sql/normalize.h"
#include "model/text.h"

namespace headroom::analyzer {
namespace {

constexpr int kMostPlans = 12;
constexpr double kLeastShare = 0.01;  // of the load's buffers
constexpr Duration kLimit = std::chrono::seconds(2);

void remove_literals(PlanNode& node) {
  for (std::string& detail : node.details) detail = without_literals(detail);
  for (PlanNode& child : node.children) remove_literals(child);
}

NotChecked gap(const Statement& statement, std::string_view cause) {
  const std::string label = statement.name.empty() ? shortened(statement.sql, 60) : statement.name;
  return {"missing-index", fmt::format("{} was measured, but {}", label, cause)};
}

bool is_worth_a_plan(const Statement& statement, double all_buffers) {
  const bool is_utility = statement.shape && statement.shape->accesses.empty();
  return !is_utility && (count_of(statement.errors, FailureKind::timeout) > 0 ||
                         statement.work.buffers > kLeastShare * all_buffers);
}

// Returns why not, where it fails. We never see a nested statement's parameters, so only one that
// has none can be explained.
std::string explain(StatementClass& one, db::Probes& probes) {
  std::string why_not;
  std::optional<PlanNode>& plan = one.statement.plan;
  plan = probes.explain(one.sample_sql.empty() ? one.source : one.sample_sql, one.sample_parameters,
                        kLimit, why_not);
  if (plan) remove_literals(*plan);
  return why_not;
}

}  // namespace

void add_plan(std::vector<StatementClass>& classes, const std::string& sql, db::Probes& probes) {
  for (StatementClass& one : classes) {
    if (one.statement.sql == sql) explain(one, probes);
  }
}

std::vector<NotChecked> add_plans(std::vector<StatementClass>& classes, db::Probes& probes) {
  double all_buffers = 0;
  for (const StatementClass& one : classes) {
    all_buffers += one.statement.nested ? 0 : one.statement.work.buffers;
  }
  std::vector<NotChecked> gaps;
  int tried = 0;
  for (StatementClass& one : classes) {
    Statement& statement = one.statement;
    if (!statement.shape) gaps.push_back(gap(statement, "could not be parsed"));
    if (!is_worth_a_plan(statement, all_buffers) || tried++ >= kMostPlans) continue;
    const std::string why_not = explain(one, probes);
    if (!statement.plan && !one.sample_sql.empty())
      gaps.push_back(gap(statement, "could not be explained: " + why_not));
  }
  return gaps;
}

}  // namespace headroom::analyzer
