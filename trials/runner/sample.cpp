#include "trials/runner/sample.h"

#include <algorithm>

#include "base/units.h"
#include "sql/mask.h"

namespace headroom::trials {

const Sample::Class* Sample::find(const std::string& sql) const {
  const auto found = classes.find(class_key(sql, dialect));
  return found == classes.end() ? nullptr : &found->second;
}

Sample sample_of(const Run& run) {
  Sample sample{.vacuum_work = run.vacuum_work,
                .violations = run.violations(),
                .lock_waits = run.activity.lock_waits,
                .work_unit = run.server.work_unit,
                .dialect = run.server.dialect,
                .work_trend = run.work_trend,
                .indexes = run.catalog.indexes};
  for (const Operation& operation : run.operations) {
    sample.operations[operation.name] = {
        .background = operation.background,
        .ok = static_cast<double>(operation.ok),
        .failed_tries = static_cast<double>(total_of(operation.errors)),
        .cut_off = static_cast<double>(
            operation.latency_ms.count() -
            std::min(operation.latency_ms.count(), operation.ok + operation.failed)),
        .ended = static_cast<double>(operation.latency_ms.count()),
        .mean_ms = operation.latency_ms.mean(),
        .work = operation.work,
        .weight = operation.weight};
  }
  for (const UserWait& wait : run.user_waits) sample.user_wait_ms[wait.name] = wait.ms.mean();
  for (const Statement& statement : run.statements) {
    if (statement.calls == 0 || !statement.counted) continue;
    sample.classes.emplace(
        class_key(statement.sql, sample.dialect),
        Sample::Class{static_cast<double>(statement.calls) * statement.weight,
                      statement.work * ratio(1, statement.calls), statement.plan});
  }
  return sample;
}

}  // namespace headroom::trials
