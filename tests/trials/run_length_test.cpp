#include "trials/runner/run_length.h"

#include <gtest/gtest.h>

namespace headroom::trials {
namespace {

using namespace std::chrono_literals;

const loadgen::Description kScripts{.counts_passes = true, .timed_trial = 2s};
const loadgen::Description kScenario{.timed_trial = 8s};

// One client whose passes each took this long.
Run observed(double pass_ms, std::uint64_t passes = 1000) {
  Run run{.client = {.connections = 1}, .operations = {{.name = "work", .ok = passes}}};
  for (std::uint64_t n = 0; n < passes; ++n) run.operations[0].service_ms.record(pass_ms);
  return run;
}

std::uint64_t counted_passes(const Run& run) {
  return trial_plan(TrialKind::counted, kScripts, run).passes.value();
}

TEST(RunLength, OnlyCountsOfWorkMayBeHurried) {
  EXPECT_EQ(kind_of({}), TrialKind::counted);
  EXPECT_EQ(kind_of({.depends_on_ageing = true}), TrialKind::aged);
  EXPECT_EQ(kind_of({.metric = Metric::latency}), TrialKind::timed);
  EXPECT_TRUE(trial_plan(TrialKind::counted, kScenario, observed(1)).skips_idle_time);
  const loadgen::Plan timed = trial_plan(TrialKind::timed, kScenario, observed(1));
  EXPECT_FALSE(timed.skips_idle_time);
  EXPECT_EQ(timed.duration, kScenario.timed_trial);
}

TEST(RunLength, TheFirstObservationKeepsTheUsersOwnLengthAndPace) {
  const loadgen::Plan first = observation_plan(kScripts, true);
  EXPECT_FALSE(first.duration || first.passes || first.skips_idle_time);
  EXPECT_TRUE(first.checks_invariants);
  EXPECT_TRUE(observation_plan(kScripts, false).duration);
  EXPECT_TRUE(observation_plan({.has_own_length = false}, true).duration);
}

TEST(RunLength, ASlowerLoadGetsFewerPassesWithinBounds) {
  EXPECT_GT(counted_passes(observed(1)), counted_passes(observed(10)));
  EXPECT_LE(counted_passes(observed(0.001)), 3000U);
  EXPECT_GE(counted_passes(observed(60'000)), 5U);
}

TEST(RunLength, ARareOperationLengthensATrial) {
  auto mixed = observed(1);
  mixed.operations.push_back({.name = "reaper", .ok = 10});
  EXPECT_GE(counted_passes(mixed), 2000U);
}

TEST(RunLength, ARareBranchWithARealShareOfTheTimeLengthensATrial) {
  auto run = observed(0.1, 50'000);
  run.statements = {{.operations = {"work"}, .calls = 50'000, .work = {.server_ms = 1000}},
                    {.operations = {"work"}, .calls = 10, .work = {.server_ms = 1}}};
  EXPECT_LE(counted_passes(run), 3000U);
  run.statements[1].work.server_ms = 500;
  EXPECT_GE(counted_passes(run), 25'000U);
}

TEST(RunLength, OnlyAnAgedTrialWarmsUp) {
  EXPECT_GT(trial_plan(TrialKind::aged, kScripts, observed(1)).warm_up_passes, 0U);
  EXPECT_EQ(trial_plan(TrialKind::counted, kScripts, observed(1)).warm_up_passes, 0U);
}

TEST(RunLength, EveryRunEndsBeforeTheLoadRunsDry) {
  for (const std::uint64_t dry_after : {2, 10, 500, 100'000}) {
    auto run = observed(0.1);
    run.load.ran_dry_after = dry_after;
    for (const loadgen::Plan& plan :
         {trial_plan(TrialKind::counted, kScripts, run), trial_plan(TrialKind::aged, kScripts, run),
          trial_plan(TrialKind::timed, kScripts, run), settling_plan(kScripts, run)}) {
      EXPECT_GT(plan.passes.value(), 0U);
      EXPECT_LT(plan.warm_up_passes + plan.passes.value(), dry_after);
    }
  }
}

}  // namespace
}  // namespace headroom::trials
