#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;

Observed resent(FailureKind kind) {
  Observed run = timed_out_run();
  run.operations = {{.name = "work",
                     .scheduled = 1,
                     .skipped = 1,
                     .retries = 8,
                     .errors = {{kind, 9}},
                     .wasted_ms = 9000}};
  return run;
}

TEST(RetryStorm, SaysThatBackoffDoesNotCureATimeout) {
  const Advice advice = kRetryStorm.advise(resent(FailureKind::timeout));
  EXPECT_EQ(worst(advice), Severity::critical);
  EXPECT_THAT(text_of(advice), HasSubstr("without limit"));
  EXPECT_THAT(text_of(advice), HasSubstr("Backing off does not fix"));
}

TEST(RetryStorm, LeavesDeadlocksToTheirOwnRule) {
  EXPECT_TRUE(kRetryStorm.advise(resent(FailureKind::deadlock)).proposals.empty());
}

TEST(RetryStorm, KeepsQuietOnAFewRetriesThatSucceed) {
  Observed run = healthy_run();
  run.operations[0].retries = 10;
  run.operations[0].errors = {{FailureKind::lost_connection, 10}};
  run.operations[0].wasted_ms = 20;
  EXPECT_TRUE(kRetryStorm.advise(run).proposals.empty());
}

}  // namespace
}  // namespace headroom::advisors::samples
