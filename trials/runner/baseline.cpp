#include "trials/runner/baseline.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "trials/runner/run_length.h"

namespace headroom::trials {

using namespace std::chrono_literals;

namespace {

AddedLatencyRun run_at(Duration round_trip, Duration length, const LoadRunner& runner,
                       db::Database& store, const Run& observed) {
  loadgen::Plan plan = trial_plan(TrialKind::timed, runner.load(), observed);
  plan.duration = length;
  plan.added_round_trip = round_trip;
  // Only what is common shows what distance costs.
  plan.fewest_passes = 0;
  plan.excerpt.reset();
  AddedLatencyRun distant{to_ms(round_trip)};
  for (const Operation& operation : runner.run_copy(store, {}, plan).operations) {
    if (operation.ok > 0) distant.service_ms[operation.name] = operation.service_ms.mean();
  }
  return distant;
}

}  // namespace

Run observe_copy(const LoadRunner& runner, db::Database& store, loadgen::Plan plan,
                 std::optional<std::uint64_t> known_dry_after) {
  constexpr int kMostTries = 4;
  for (int tries = 1;; ++tries) {
    if (known_dry_after) plan.passes = passes_short_of(*known_dry_after);
    Run run = runner.observe(*store.clone(), plan, true);
    if (!run.load.ran_dry_after || tries == kMostTries || runner.stopped()) {
      if (!run.load.ran_dry_after) run.load.ran_dry_after = known_dry_after;
      return run;
    }
    known_dry_after = run.load.ran_dry_after;
    runner.progress().step(
        fmt::format("The load runs out of rows after {}, so runs will stop short of that",
                    format_count(*known_dry_after, "transaction")));
  }
}

void require_something_measured(const Run& run) {
  if (run.load.replay && run.load.replay->invalid) {
    throw MeasureError("the replay is invalid: " + *run.load.replay->invalid);
  }
  std::string cause = "none ended before the run did. Raise --duration";
  for (const Operation& operation : run.operations) {
    if (operation.background) continue;
    // Timeouts and deadlocks are findings. Other errors, in every pass, mean a broken load.
    const std::uint64_t telling = timeouts_in(operation.errors) +
                                  count_of(operation.errors, FailureKind::deadlock) +
                                  count_of(operation.errors, FailureKind::serialization);
    if (operation.ok + telling > 0) return;
    if (!operation.first_error.empty()) cause = operation.name + ": " + operation.first_error;
  }
  throw MeasureError("no operation succeeded: " + cause);
}

std::vector<UntimedTry> try_without_timeout(const LoadRunner& runner, db::Database& store,
                                            const Run& run) {
  std::vector<UntimedTry> tries;
  for (const Statement& statement : run.statements) {
    if (count_of(statement.errors, FailureKind::timeout) > 0)
      tries.push_back({.sql = statement.sql});
  }
  if (tries.empty()) return tries;

  runner.progress().step("Running what timed out again, without a timeout");
  loadgen::Plan plan = trial_plan(TrialKind::timed, runner.load(), run);
  plan.grace = 20s;
  const Run patient =
      runner.run_copy(store, {.change = {SetTimeout{SetTimeout::Kind::statement, 0}}}, plan);
  for (UntimedTry& one : tries) {
    one.waited_ms = patient.load.seconds * 1000;
    const auto found = std::ranges::find_if(patient.statements, [&](const Statement& statement) {
      return !statement.nested && statement.sql == one.sql;
    });
    // Short calls say nothing where the long one was still running at the end.
    const bool was_cut_off =
        !plan.excerpt && patient.load.seconds >= to_seconds(*plan.duration + plan.grace);
    if (found == patient.statements.end() || found->latency_ms.empty()) continue;
    one.by_size = found->by_size;
    if (!was_cut_off) one.longest_ms = found->latency_ms.max();
  }
  return tries;
}

std::vector<AddedLatencyRun> try_at_a_distance(const LoadRunner& runner, db::Database& store,
                                               const Run& run) {
  const auto fails = [](const Operation& operation) { return timeouts_in(operation.errors) > 0; };
  if (runner.engine().embedded() || run.client.added_round_trip_ms > 0 ||
      std::ranges::any_of(run.operations, fails) ||
      std::ranges::any_of(run.user_waits, &UserWait::misses_objective)) {
    return {};
  }
  runner.progress().step("Running the load with 5 and 20 ms of added latency");
  // In turn, so that a busy spell touches both. A store that is slow to copy gets fewer turns.
  constexpr int kTurns = 3;
  const Duration length = runner.load().counts_passes ? 800ms : 2500ms;
  const auto end = Clock::now() + 3 * kTurns * length;
  std::vector<AddedLatencyRun> runs;
  for (int turn = 0; turn < kTurns && Clock::now() < end; ++turn) {
    for (const Duration round_trip : {5ms, 20ms})
      runs.push_back(run_at(round_trip, length, runner, store, run));
  }
  std::ranges::stable_sort(runs, {}, &AddedLatencyRun::added_round_trip_ms);
  return runs;
}

}  // namespace headroom::trials
