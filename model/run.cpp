#include "model/run.h"

#include <algorithm>

#include "model/units.h"

namespace headroom {

const Operation* Run::find_operation(const std::string& name) const {
  const auto found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : &*found;
}

const UserWait* Run::find_user_wait(const std::string& name) const {
  const auto found = std::ranges::find(user_waits, name, &UserWait::name);
  return found == user_waits.end() ? nullptr : &*found;
}

Work Run::total_work() const {
  Work total;
  for (const Statement& statement : statements) {
    if (!statement.nested) total += statement.work;
  }
  return total;
}

double Run::share_of_work(const Statement& statement) const {
  return std::min(1.0, ratio(statement.work.buffers, total_work().buffers));
}

std::uint64_t Run::violations() const {
  std::uint64_t total = 0;
  for (const InvariantCheck& check : invariants) total += check.violations;
  return total;
}

}  // namespace headroom
