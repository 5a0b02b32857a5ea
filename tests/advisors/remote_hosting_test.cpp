#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;

std::vector<std::string> predictions(const Observed& run, std::size_t grid) {
  const std::vector<std::string> row =
      kRemoteHosting.advise(run).proposals.at(0).finding.grids.at(grid).rows.at(0);
  return {row.end() - 4, row.end()};
}

// 2 ms, of which three round trips take 0.3 ms.
TEST(RemoteHosting, PredictsFromServerTimeRoundTripsAndCommits) {
  using Row = std::vector<std::string>;
  EXPECT_EQ(predictions(healthy_run(), 0), (Row{"2.3 ms", "4.7 ms", "16.7 ms", "61.7 ms"}));
  EXPECT_EQ(predictions(healthy_run(), 1), (Row{"3 ms", "6.2 ms", "22.2 ms", "82.2 ms"}));
}

TEST(RemoteHosting, PredictsTheSameFromADistantRun) {
  Observed run = healthy_run();
  run.connection->round_trip_ms = 5;
  run.operations[0].service_ms = times(1000, 16.7);
  EXPECT_EQ(predictions(run, 0), predictions(healthy_run(), 0));
}

std::string answer_after(const std::vector<double>& near_ms, const std::vector<double>& far_ms) {
  Observed run = healthy_run();
  for (const double ms : near_ms) run.added_latency_runs.push_back({5, {{"work", ms}}});
  for (const double ms : far_ms) run.added_latency_runs.push_back({20, {{"work", ms}}});
  return kRemoteHosting.advise(run).proposals.at(0).finding.summary;
}

TEST(RemoteHosting, CountsItsSlopeAndGivesAnIntervalForWhatWasTimed) {
  EXPECT_THAT(
      answer_after({18, 19, 20}, {64, 65, 66}),
      HasSubstr("adds 3 ms to the average operation, which takes 2 ms now and would take 19 "
                "ms (16.7 ms to 21.5 ms) at 5 ms and 65 ms (62.5 ms to 67.5 ms) at 20 ms."));
  EXPECT_THAT(answer_after({50, 51, 52}, {200, 201, 202}),
              testing::AllOf(HasSubstr("adds 3 ms"), HasSubstr("also waits")));
}

TEST(RemoteHosting, GivesNoTimeFromNoisyRuns) {
  const std::string answer = answer_after({18, 150, 19}, {64, 65, 66});
  EXPECT_THAT(answer, testing::AllOf(HasSubstr("adds 3 ms"), HasSubstr("too noisy")));
  EXPECT_THAT(answer, testing::Not(HasSubstr("would take")));
}

TEST(RemoteHosting, CountsTheCommitOfAWriteInsideAFunction) {
  Observed run = healthy_run();
  run.operations[0].commits = 0;
  run.operations[0].work = {.wal_bytes = 100};
  run.statements[0].nested = true;
  EXPECT_EQ(predictions(run, 1), predictions(healthy_run(), 1));
}

TEST(RemoteHosting, CountsTheRoundTripsOfConnecting) {
  Observed run = healthy_run();
  run.operations[0].connections_opened = 1000;
  EXPECT_EQ(predictions(run, 0).back(), "161 ms");
}

TEST(RemoteHosting, GivesTheLongestRoundTripBeforeAndAfterBatching) {
  Observed run = healthy_run();
  run.operations[0].batch = {.size = 1, .items = 1000, .sequences = 10, .largest = 100};
  run.user_waits = {user_wait(200, 800)};
  const Advice advice = kRemoteHosting.advise(run);
  EXPECT_EQ(worst(advice), Severity::note);
  EXPECT_THAT(text_of(advice),
              HasSubstr("round trip of 2.1 ms; after batching it would meet it up to 227 ms"));
}

TEST(RemoteHosting, StopsWhereThePoolWouldRunOut) {
  Observed run = healthy_run();
  run.client.open_loop = true;
  run.load.mean_busy_connections = 1;
  run.user_waits = {user_wait(200, 5000)};
  EXPECT_THAT(text_of(kRemoteHosting.advise(run)), HasSubstr("up to a round trip of 10.1 ms"));
}

TEST(RemoteHosting, WarnsOnlyWhereDistanceBreaksTheObjective) {
  Observed run = healthy_run();
  run.user_waits = {user_wait(70, 50)};
  EXPECT_EQ(worst(kRemoteHosting.advise(run)), Severity::note);
  run.connection->round_trip_ms = 20;
  EXPECT_EQ(worst(kRemoteHosting.advise(run)), Severity::warning);
}

}  // namespace
}  // namespace headroom::advisors::samples
