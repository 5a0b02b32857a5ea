#include "model/run.h"

#include <algorithm>

#include "base/units.h"

namespace headroom {

double Statement::total_ms() const {
  if (calls == 0) return std::max(failed_ms.sum(), longest_ms.value_or(0)) * weight;
  return (work.server_ms + planning_ms * static_cast<double>(calls) + failed_ms.sum()) * weight;
}

const Operation* Run::find_operation(const std::string& name) const {
  const auto found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : &*found;
}

const UserWait* Run::find_user_wait(const std::string& name) const {
  const auto found = std::ranges::find(user_waits, name, &UserWait::name);
  return found == user_waits.end() ? nullptr : &*found;
}

const Statement* Run::find_statement(const std::string& sql) const {
  const auto found = std::ranges::find(statements, sql, &Statement::sql);
  return found == statements.end() ? nullptr : &*found;
}

double Run::total_ms() const {
  double ms = 0;
  for (const Statement& statement : statements) ms += statement.nested ? 0 : statement.total_ms();
  return ms;
}

const Statement* Run::sent_for(const Statement& statement) const {
  if (!statement.nested) return &statement;
  const auto found = std::ranges::find_if(
      statements, [&](const Statement& one) { return !one.nested && one.sql == statement.caller; });
  return found == statements.end() ? nullptr : &*found;
}

Work Run::total_work() const {
  Work total;
  for (const Statement& statement : statements) {
    if (!statement.nested) total += statement.work * statement.weight;
  }
  return total;
}

double Run::share_of_work(const Statement& statement) const {
  return std::min(1.0, ratio(statement.work.buffers * statement.weight, total_work().buffers));
}

std::uint64_t Run::violations() const {
  std::uint64_t total = 0;
  for (const InvariantCheck& check : invariants) total += check.violations;
  return total;
}

}  // namespace headroom
