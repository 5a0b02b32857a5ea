#include <cmath>

#include <gmock/gmock.h>

#include "loadgen/cluster/arrivals.h"
#include "loadgen/scenario/scenario_file.h"
#include "tests/support/folder.h"
#include "tests/support/refusal.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

Scenario parse(const std::string& text) { return parse_scenario(text, "mine.toml"); }

Scenario stored() {
  return load_scenario(HEADROOM_SOURCE_DIR "/tests/loadgen/cluster/stored/format-1.toml");
}

TEST(Scenario, EveryBuiltInLoads) {
  EXPECT_THAT(builtin_scenarios(), testing::IsSupersetOf({"churn", "fan-out", "giant-job"}));
  for (const std::string& name : builtin_scenarios()) {
    const Scenario scenario = load_scenario(name);
    EXPECT_NE(scenario.description, "") << name;
    EXPECT_GT(scenario.measured_length(), 0s) << name;
  }
}

TEST(Scenario, ChurnExplainsEveryKey) {
  for (const auto& [key, value] : settings_of(load_scenario("churn"))) {
    EXPECT_THAT(std::string(builtin_scenario_text("churn")), HasSubstr("\n" + key + " = "));
  }
}

TEST(Scenario, AStoredFileOfFormat1StillOpens) {
  const Scenario scenario = stored();
  EXPECT_EQ(scenario.schema, "tuned");
  EXPECT_EQ(scenario.history, 12'000);
  EXPECT_EQ(scenario.jobs_per_second, 2.5);
  EXPECT_EQ(scenario.task_time, 1500ms);
  EXPECT_TRUE(scenario.long_reader);
  EXPECT_EQ(scenario.timeouts().lock_timeout, 2s);
  EXPECT_FALSE(scenario.retry_policy().limit);
  EXPECT_EQ(scenario.retry_policy().budget, 0.1);
  EXPECT_EQ(scenario.warm_up(), 5s);
  EXPECT_EQ(scenario.measured_length(), 1min);
  EXPECT_DOUBLE_EQ(scenario.rate_at(35s), 1.5);
  ASSERT_EQ(scenario.faults.size(), 2U);
  EXPECT_EQ(scenario.faults[0].lasts, 3s);
  EXPECT_EQ(scenario.faults[1].kind, Fault::Kind::lost_commit);
}

TEST(Scenario, TheSettingsInAReportRebuildIt) {
  Scenario rebuilt = load_scenario("churn");
  for (const auto& [key, value] : settings_of(stored())) set_key(rebuilt, key, value, "--set");
  EXPECT_EQ(settings_of(rebuilt), settings_of(stored()));
  EXPECT_EQ(rebuilt.task_time, 1500ms);
}

TEST(Scenario, AFileAsWindowsSavesItChangesOnlyItsOwnKeys) {
  const tests::Folder folder;
  auto expected = settings_of(load_scenario("churn"));
  expected["nodes"] = "3";
  expected["slots"] = "5";
  const auto path = folder.write("mine.toml", "\xEF\xBB\xBFnodes = 3\r\nslots = 5");
  EXPECT_EQ(settings_of(load_scenario(path)), expected);
}

TEST(Scenario, AnErrorNamesFileLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> second_lines{
      {"node = 4", "nodes"},
      {"nodes = 0", "between 1 and"},
      {"nodes = 2.5", "whole number"},
      {"nodes = [1]", "expected a number"},
      {"nodes = ", ""},
      {"slots = 2", "slots"},
      {"skew = nan", "skew"},
      {"task_time = 'soon'", "task_time"},
      {"reconnect = 'perhaps'", "neither true nor false"},
      {"schema = 'best'", "default, tuned"},
      {"format = 2", "reads format 1"},
      {"[[phase]]\nrate = 2", "needs a duration"},
      {"[[phase]]\nduration = '1s'\nmeasured = false", "no phase is measured"},
      {"[phase]\nduration = '1s'", "[[phase]]"},
      {"[[fault]]\nat = '1s'", "needs a kind"},
      {"description = '" + std::string(5000, 'x') + "'", "longer than"}};
  for (const auto& bad : second_lines) {
    EXPECT_THAT(tests::refusal_of([&] { parse("slots = 1\n" + bad.first); }),
                AllOf(StartsWith("mine.toml:2: "), HasSubstr(bad.second)));
  }
}

TEST(Scenario, StretchingKeepsTheWarmUpAndTheProportions) {
  Scenario scenario = load_scenario("churn");
  const Scenario original = scenario;
  scenario.stretch_to(original.measured_length() * 2);
  EXPECT_EQ(scenario.warm_up(), original.warm_up());
  EXPECT_EQ(scenario.phases.back().duration, original.phases.back().duration * 2);
}

TEST(FittedScenario, KeepsTheHistorysShape) {
  const Scenario scenario =
      parse(fitted_scenario({.jobs = 100,
                             .outcomes = {{"completed", 70}, {"failed", 20}, {"cancelled", 10}},
                             .gap_variation = 4,
                             .tasks_per_job = Spread{.mean = 5, .p50 = 2, .p95 = 20}}));
  EXPECT_EQ(scenario.tasks_per_job, 5);
  EXPECT_EQ(scenario.burstiness, 4);
  EXPECT_EQ(scenario.cancel_rate, 0.1);
  EXPECT_NEAR(1 - std::pow(1 - scenario.failure_rate, 5), 0.2, 0.001);
}

TEST(FittedScenario, ParsesHoweverOddTheHistory) {
  const Spread extreme{.mean = 1e12, .p50 = 1, .p95 = 1e13};
  for (const TraceSummary& trace : std::vector<TraceSummary>{
           {.jobs = 1, .outcomes = {{"unknown", 1}}},
           {.jobs = 9, .outcomes = {{"failed", 9}}, .run_seconds = Spread()},
           {.jobs = 9, .gap_variation = 1e4, .tasks_per_job = extreme, .run_seconds = extreme}}) {
    EXPECT_GT(parse(fitted_scenario(trace)).jobs_per_second, 0);
  }
}

std::vector<JobSpec> jobs_before(Duration end, const Scenario& scenario, std::uint64_t seed = 1,
                                 const Replay* replay = nullptr) {
  Arrivals arrivals(scenario, replay, seed);
  std::vector<JobSpec> jobs;
  for (auto job = arrivals.next(); job && job->at < end; job = arrivals.next()) {
    jobs.push_back(*job);
  }
  return jobs;
}

TEST(Arrivals, FollowFromTheSeedAlone) {
  const auto outline = [](std::uint64_t seed) {
    std::vector<std::pair<Duration, int>> jobs;
    for (const JobSpec& job : jobs_before(10s, load_scenario("churn"), seed)) {
      jobs.emplace_back(job.at, job.tasks);
    }
    return jobs;
  };
  EXPECT_EQ(outline(7), outline(7));
  EXPECT_NE(outline(7), outline(8));
}

TEST(Arrivals, HaveTheRateSizeAndBurstinessAskedFor) {
  for (const double burstiness : {0.0, 1.0, 3.0}) {
    Scenario scenario = parse("jobs_per_second = 500\n[[phase]]\nduration = '100s'");
    scenario.burstiness = burstiness;
    const std::vector<JobSpec> jobs = jobs_before(100s, scenario);
    double tasks = 0;
    double variance = 0;
    Duration last{};
    for (const JobSpec& job : jobs) {
      tasks += job.tasks;
      variance += std::pow(to_seconds(job.at - std::exchange(last, job.at)) * 500 - 1, 2);
    }
    EXPECT_NEAR(ratio(jobs.size(), 100), 500, 25);
    EXPECT_NEAR(ratio(tasks, jobs.size()), scenario.tasks_per_job, 0.3);
    EXPECT_NEAR(std::sqrt(ratio(variance, jobs.size())), burstiness, 0.2);
  }
}

TEST(Arrivals, FollowThePhases) {
  Scenario scenario = parse("jobs_per_second = 100\nburstiness = 0");
  scenario.phases = {{"steady", 10s, 2}, {"lull", 10s, 0}, {"ramp", 10s, 0, 4}, {"end", 1s, 0}};
  const auto count_before = [&](Duration end) {
    return static_cast<double>(jobs_before(end, scenario).size());
  };
  EXPECT_NEAR(count_before(10s), 2000, 15);
  EXPECT_NEAR(count_before(20s), 2000, 15);
  EXPECT_NEAR(count_before(25s), 2500, 25);
  EXPECT_NEAR(count_before(Duration::max()), 4000, 40);
}

TEST(Arrivals, ReplayAWholeHistoryInProportion) {
  const auto trace =
      std::make_shared<Trace>(Trace{.jobs = {{.submit_seconds = 0, .tasks = 3},
                                             {.submit_seconds = 900, .outcome = Outcome::cancelled},
                                             {.submit_seconds = 3600}}});
  Scenario scenario = load_scenario("churn");
  const Replay replay = fit_replay(trace, scenario, 20s);
  const std::vector<JobSpec> jobs = jobs_before(20s, scenario, 1, &replay);
  ASSERT_EQ(jobs.size(), 3U);
  EXPECT_EQ(jobs[0].tasks, 3);
  EXPECT_TRUE(jobs[1].cancel_after);
  EXPECT_NEAR(to_seconds(jobs[1].at) / to_seconds(jobs[2].at), 0.25, 1e-6);
}

}  // namespace
}  // namespace headroom::loadgen
