#include "trials/tune.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/account/account.h"
#include "advisors/bottleneck/bottleneck.h"
#include "advisors/likeness.h"
#include "advisors/rules.h"
#include "base/error.h"
#include "trials/runner/baseline.h"
#include "trials/runner/copies.h"
#include "trials/search/search.h"

namespace headroom::trials {

namespace {

using namespace std::chrono_literals;

Duration usual_time(const loadgen::Description& load, bool is_hurting) {
  if (load.is_log || load.is_capture)
    return 165s;  // a real scheduler has many statements, and slow runs
  return load.counts_passes ? 100s : is_hurting ? 240s : 150s;
}

// Call once the baseline is in. A large store or a long --duration must not use up the search.
Clock::time_point deadline_for(const TimeAllowed& time, const loadgen::Description& load,
                               const Run& baseline) {
  if (time.budget) return time.from + *time.budget;
  // A scenario's timeouts and missed objectives can be tried only in real time.
  const bool is_hurting = !baseline.untimed_tries.empty() ||
                          std::ranges::any_of(baseline.user_waits, &UserWait::misses_objective);
  const Duration usual = usual_time(load, is_hurting);
  return std::max(time.from + usual, Clock::now() + usual * 3 / 5);
}

}  // namespace

void tune(LoadRunner& runner, const TimeAllowed& time, Report& report) {
  runner.progress().time_left(time.from + time.budget.value_or(usual_time(runner.load(), false)) -
                              Clock::now());
  const auto store = runner.build_store();
  if (!runner.engine().control() && !runner.engine().embedded()) {
    runner.progress().step(
        fmt::format("Each of the dozens of runs copies {} on your server, through its log",
                    format_bytes(store->probes()->store_bytes())));
  }
  const Connection connection = runner.probe_connection(*store->clone());
  runner.progress().step("Observing " + runner.load().label);
  Run& baseline = report.run.emplace(
      observe_copy(runner, *store, observation_plan(runner.load(), true), std::nullopt));
  baseline.connection = connection;
  report.not_checked = baseline.not_checked;
  if (runner.stopped()) throw Interrupted();
  require_something_measured(baseline);
  report.bottleneck = std::make_shared<Bottleneck>(advisors::find_bottleneck(baseline));
  baseline.untimed_tries = try_without_timeout(runner, *store, baseline);
  try {
    // They answer another question than what to change, so a short budget is not spent on them.
    if (!time.budget || Clock::now() - time.from < *time.budget / 4)
      baseline.added_latency_runs = try_at_a_distance(runner, *store, baseline);
  } catch (const MeasureError& error) {
    // Some ways to name a server cannot be led through our proxy.
    if (runner.stopped()) throw;
    runner.progress().step(fmt::format("Going on without those runs: {}", error.what()));
  }

  const Clock::time_point deadline = deadline_for(time, runner.load(), baseline);
  runner.progress().time_left(deadline - Clock::now());
  const auto copies = run_on_copies(runner, *store);
  Search search(
      *copies, [](const Run& run) { return advisors::advise(run); }, deadline, baseline);
  const auto describe = [&] {
    search.describe(report);
    advisors::note_stand_in(baseline, report.findings);
    advisors::add_account(report, advisors::Predictions::need_a_trial, search.doubts());
  };
  try {
    search.run();
  } catch (const std::exception&) {
    describe();
    throw;
  }
  describe();
}

}  // namespace headroom::trials
