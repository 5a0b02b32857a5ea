#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Deadlock, AdvisesOneLockOrder) {
  Observed run = healthy_run();
  run.operations[0].errors = {{FailureKind::deadlock, 4}};
  run.operations[0].failed = 4;
  const Advice advice = kDeadlock.advise(run);
  EXPECT_EQ(worst(advice), Severity::critical);
  EXPECT_EQ(advice.proposals.at(0).finding.actor, Actor::authors);
  EXPECT_THAT(text_of(advice), HasSubstr(R"(ORDER BY "id" FOR NO KEY UPDATE)"));
}

TEST(Deadlock, IsNotCuredByRetriesThatSucceed) {
  Observed run = healthy_run();
  run.operations[0].errors = {{FailureKind::deadlock, 4}};
  run.operations[0].retries = 4;
  const Advice advice = kDeadlock.advise(run);
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_THAT(advice.proposals.at(0).finding.action, Not(HasSubstr("etry")));
}

TEST(Deadlock, KeepsQuietOnOtherFailures) {
  EXPECT_TRUE(kDeadlock.advise(timed_out_run()).proposals.empty());
}

}  // namespace
}  // namespace headroom::advisors::samples
