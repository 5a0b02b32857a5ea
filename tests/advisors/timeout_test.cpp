#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;

std::vector<Change> limit_of(double ms) { return {{SetTimeout{SetTimeout::Kind::statement, ms}}}; }

TEST(Timeout, TakesItsValueFromThePatientTry) {
  const Advice advice = kTimeout.advise(timed_out_run());
  EXPECT_EQ(worst(advice), Severity::critical);
  EXPECT_EQ(changes_of(advice), limit_of(20'000));
  EXPECT_EQ(advice.proposals[0].aim.metric, Metric::failures);
  EXPECT_EQ(advice.proposals[0].load_share, 1);
  EXPECT_THAT(text_of(advice), HasSubstr("about 1,000,000 rows"));
  EXPECT_THAT(
      text_of(advice),
      HasSubstr("connect_timeout=5 options='-c statement_timeout=20s -c lock_timeout=10s'"));
}

TEST(Timeout, TakesTheSizeFromTheBatchWhereACallReturnsOneRow) {
  Observed run = timed_out_run();
  run.untimed_tries[0].by_size = {{1, 4000}};
  run.operations[0].batch = {.size = 0, .largest = 200'000};
  EXPECT_THAT(text_of(kTimeout.advise(run)), HasSubstr("about 1,000,000 rows"));
}

TEST(Timeout, CoversLessWhereTimeGrowsFasterThanSize) {
  Observed run = timed_out_run();
  run.untimed_tries[0].by_size.push_back({20'000, 40});
  EXPECT_THAT(text_of(kTimeout.advise(run)), HasSubstr("about 200,000 rows"));
}

TEST(Timeout, SaysThatOnlyBatchingWillDoWhereTheWorkNeverEnded) {
  Observed run = timed_out_run();
  run.untimed_tries = {{.sql = run.statements[0].sql, .waited_ms = 90'000}};
  const Advice advice = kTimeout.advise(run);
  EXPECT_EQ(changes_of(advice), limit_of(1e6));
  EXPECT_THAT(advice.proposals[0].finding.summary, HasSubstr("it needs batching"));
}

TEST(Timeout, IsCriticalForWorkThatIsResentUntilTheRunEnds) {
  Observed run = timed_out_run();
  Operation& work = run.operations[0];
  work.failed = 0;
  work.ok = 3;
  work.skipped = 6;
  work.retries = 8;
  EXPECT_EQ(worst(kTimeout.advise(run)), Severity::critical);
}

TEST(Timeout, IsANoteForOneThatARetryMadeGood) {
  Observed run = healthy_run();
  run.operations[0].errors = {{FailureKind::timeout, 1}};
  run.operations[0].wasted_ms = 20;
  EXPECT_EQ(worst(kTimeout.advise(run)), Severity::note);
}

TEST(Timeout, KeepsALimitThatIsEnoughAndSpotsALockLimitThatCannotFire) {
  Observed run = healthy_run();
  run.client.statement_timeout_ms = run.client.lock_timeout_ms = 30'000;
  const Advice advice = kTimeout.advise(run);
  EXPECT_TRUE(changes_of(advice).empty());
  EXPECT_THAT(text_of(advice), HasSubstr("Keep the statement timeout of 30 s"));
  EXPECT_THAT(text_of(advice), HasSubstr("can never fire"));
}

TEST(Timeout, KeepsConnectTimeoutsApart) {
  Observed run = healthy_run();
  run.client.connect_timeout_ms = 500;
  run.client.connect_delay_ms = 700;
  run.operations[0].errors = {{FailureKind::connect_timeout, 5}};
  run.operations[0].failed = 5;
  const Advice advice = kTimeout.advise(run);
  EXPECT_TRUE(changes_of(advice).empty());
  EXPECT_EQ(advice.proposals.at(1).options.at(0).change,
            (Change{SetTimeout{SetTimeout::Kind::connect, 10'000}}));
}

}  // namespace
}  // namespace headroom::advisors::samples
