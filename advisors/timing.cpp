#include "advisors/timing.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"

namespace headroom::advisors {

double busy_ms(const Run& run) {
  double total = 0;
  for (const Operation& operation : run.operations) {
    total += operation.service_ms.sum() + operation.wasted_ms;
  }
  return total;
}

std::uint64_t samples_of(const Activity& activity, WaitKind kind) {
  std::uint64_t samples = 0;
  for (const Wait& wait : activity.waits) samples += wait.kind == kind ? wait.samples : 0;
  return samples;
}

std::uint64_t busy_samples(const Activity& activity) {
  std::uint64_t samples = 0;
  for (const Wait& wait : activity.waits) samples += wait.samples;
  return samples;
}

double wait_share(const Activity& activity, WaitKind kind) {
  return ratio(samples_of(activity, kind), busy_samples(activity));
}

const UserWait* missed_wait(const Run& run) {
  const auto found = std::ranges::find_if(run.user_waits, &UserWait::misses_objective);
  return found == run.user_waits.end() ? nullptr : &*found;
}

std::string objective_sentence(const UserWait& wait) {
  return fmt::format("The 95th percentile of {} is {}{}, against an objective of {}.", wait.name,
                     wait.unfinished > 0 ? "at least " : "", format_ms(wait.ms.quantile(0.95)),
                     format_ms(wait.objective_ms.value_or(0)));
}

double round_trip_ms(const Run& run) {
  return run.connection ? run.connection->round_trip_ms : run.client.added_round_trip_ms;
}

double flush_ms(const Run& run) {
  return run.connection ? std::max(0.0, run.connection->flush_ms.value_or(0)) : 0;
}

FailedTries failed_tries_of(const Operation& operation, FailureKind kind) {
  const std::uint64_t tries = count_of(operation.errors, kind);
  if (tries == 0) return {};
  // One that is resent until the run ends counts as skipped, not as failed.
  constexpr std::uint64_t kRepeated = 2;
  const bool stuck = operation.skipped > 0 && operation.retries >= kRepeated &&
                     operation.wasted_ms > operation.service_ms.sum();
  return {.operations = {operation.name},
          .tries = tries,
          .fatal = operation.failed > 0 || operation.ok == 0 || stuck,
          .wasted_ms = operation.wasted_ms * ratio(tries, total_of(operation.errors))};
}

FailedTries failed_tries_of(const Run& run, FailureKind kind) {
  FailedTries all;
  for (const Operation& operation : run.operations) {
    const FailedTries part = failed_tries_of(operation, kind);
    if (part.tries == 0) continue;
    all.operations.push_back(operation.name);
    all.tries += part.tries;
    all.fatal = all.fatal || part.fatal;
    all.wasted_ms += part.wasted_ms;
  }
  return all;
}

}  // namespace headroom::advisors
