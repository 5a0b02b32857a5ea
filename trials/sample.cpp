#include "trials/sample.h"

#include <algorithm>

namespace headroom::trials {

Sample sample_of(const Run& run) {
  Sample sample{.vacuum_work = run.vacuum_work,
                .violations = run.violations(),
                .lock_waits = run.activity.lock_waits,
                .work_unit = run.server.work_unit,
                .dialect = run.server.dialect};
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
        .work = operation.work};
  }
  for (const UserWait& wait : run.user_waits) sample.user_wait_ms[wait.name] = wait.ms.mean();
  for (const Statement& statement : run.statements) {
    if (statement.plan) sample.plans[statement.sql] = *statement.plan;
  }
  return sample;
}

}  // namespace headroom::trials
