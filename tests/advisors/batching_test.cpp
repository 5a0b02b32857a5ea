#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;

Observed one_by_one(double wait_ms) {
  Observed run = healthy_run();
  run.operations[0].batch = {
      .size = 1, .items = 1000, .sequences = 5, .largest = 200, .setting = "n"};
  run.user_waits = {user_wait(wait_ms, 500)};
  return run;
}

std::vector<Change> batch_of(std::int64_t size) { return {{SetBatchSize{"work", size}}}; }

TEST(Batching, GathersSingleCallsWhereUsersWaitTooLong) {
  const Advice advice = kBatching.advise(one_by_one(900));
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_EQ(changes_of(advice), batch_of(200));
  EXPECT_EQ(advice.proposals[0].aim.metric, Metric::user_wait);
  EXPECT_EQ(advice.proposals[0].aim.user_wait, "turn-around");
}

TEST(Batching, OnlyAnswersWhichNWhereTheObjectiveIsMet) {
  const Advice advice = kBatching.advise(one_by_one(450));
  EXPECT_EQ(worst(advice), Severity::note);
  EXPECT_TRUE(changes_of(advice).empty());
  EXPECT_THAT(text_of(advice), HasSubstr("at 200 a call"));
}

TEST(Batching, IsNotBlamedForAWaitThatItCannotExplain) {
  EXPECT_EQ(worst(kBatching.advise(one_by_one(60'000))), Severity::note);
}

TEST(Batching, DoesNotSurviveItsOwnFix) {
  Observed run = one_by_one(900);
  run.operations[0].batch->size = 200;
  EXPECT_EQ(worst(kBatching.advise(run)), Severity::note);
}

TEST(Batching, NeverGathersIntoATimeout) {
  Observed run = one_by_one(900);
  run.client.statement_timeout_ms = 100;
  EXPECT_EQ(changes_of(kBatching.advise(run)), batch_of(20));
  run.client.statement_timeout_ms = 10;
  EXPECT_THAT(text_of(kBatching.advise(run)), HasSubstr("risk the timeout"));
}

TEST(Batching, SplitsACallThatTimesOutToATenthOfTheLimit) {
  Observed run = timed_out_run();
  run.operations[0].batch = {.size = 0, .items = 200'000, .sequences = 1, .largest = 200'000};
  EXPECT_EQ(worst(kBatching.advise(run)), Severity::critical);
  EXPECT_EQ(changes_of(kBatching.advise(run)), batch_of(5000));
  run.untimed_tries.clear();
  EXPECT_EQ(changes_of(kBatching.advise(run)).size(), 2);
}

TEST(Batching, AdvisesAScriptsPurgeInASnippetOnly) {
  const Advice advice = kBatching.advise(timed_out_run());
  EXPECT_EQ(worst(advice), Severity::critical);
  EXPECT_TRUE(changes_of(advice).empty());
  EXPECT_THAT(text_of(advice), HasSubstr(R"(DELETE FROM "public"."item" WHERE ("id") IN)"));
}

TEST(Batching, KeepsQuietOnAStatementThatTimedOutBehindALock) {
  Observed run = timed_out_run();
  run.activity.blockings = {{run.statements[0].sql, "LOCK item", true, "relation", 90}};
  EXPECT_TRUE(kBatching.advise(run).proposals.empty());
}

TEST(Batching, NotesAScriptThatRepeatsOneSmallStatement) {
  Observed run = healthy_run();
  run.operations[0].ok = 20;
  EXPECT_THAT(text_of(kBatching.advise(run)), HasSubstr("50 times"));
}

}  // namespace
}  // namespace headroom::advisors::samples
