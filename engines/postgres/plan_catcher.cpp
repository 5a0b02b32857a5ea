#include "engines/postgres/plan_catcher.h"

#include <cstdlib>
#include <utility>

#include "engines/postgres/probes/plan.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {
namespace {

// "duration: 0.123 ms  plan:\n{...}", in every language.
constexpr std::string_view kPlanOpening = "duration: ";
constexpr std::size_t kMostCaught = 100;  // for one call

}  // namespace

void PlanCatcher::allow_plans() {
  if (!is_allowed_) is_allowed_ = session_.run(query("allow_plans"), {}, db::Fetch::count).ok();
}

bool PlanCatcher::catch_plans(double least_ms) {
  static const std::string sql = query("catch_plans");
  if (!is_allowed_.value_or(false)) return false;
  const db::Row least{std::to_string(static_cast<int>(least_ms))};
  is_catching_ = session_.run(sql, least, db::Fetch::count).row_count > 0;
  return is_catching_;
}

PlanNode PlanCatcher::caught_plan(const std::string& sql) {
  is_catching_ = false;
  // A transaction that has failed refuses this, but takes the setting back when it ends.
  session_.run(marked("RESET auto_explain.log_min_duration"), {}, db::Fetch::count);
  PlanNode root;
  std::vector<PlanNode> nested;
  for (const std::string& message : std::exchange(messages_, {})) {
    PlanNode plan = parse_plan(message.substr(message.find('\n') + 1));
    plan.ms = std::strtod(message.c_str() + kPlanOpening.size(), nullptr);
    (plan.clauses.statement == sql ? root : nested.emplace_back()) = std::move(plan);
  }
  root.nested = std::move(nested);
  return root;
}

void PlanCatcher::note(std::string_view message) {
  if (!is_catching_ || !message.starts_with(kPlanOpening)) return;
  // The statement's own plan comes last.
  if (messages_.size() == kMostCaught) messages_.pop_back();
  messages_.emplace_back(message);
}

}  // namespace headroom::postgres
