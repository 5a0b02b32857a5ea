#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;
using testing::Not;

Observed blocked(Observed run, const std::string& lock, std::uint64_t samples) {
  set_waits(run, WaitKind::lock, samples, 100);
  run.activity.blockings = {{run.statements[0].sql, run.statements[0].sql, false, lock, samples}};
  return run;
}

TEST(LockContention, FindsAHotRowBehindATrigger) {
  Observed run = healthy_run();
  run.catalog.tables[0].after.rows = 1;
  run.statements[0].nested = true;
  run.statements.insert(run.statements.begin(), {.sql = "INSERT INTO log", .operations = {"work"}});
  const Advice advice = kLockContention.advise(blocked(run, "transactionid", 600));
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_THAT(text_of(advice), HasSubstr("the same few rows of item"));
}

TEST(LockContention, AdvisesSkipLockedOnlyWhereItIsMissing) {
  Observed run = queue_run();
  EXPECT_THAT(text_of(kLockContention.advise(blocked(run, "tuple", 300))), HasSubstr("Claim with"));
  run.statements[0].sql += " SKIP LOCKED";
  EXPECT_THAT(text_of(kLockContention.advise(blocked(run, "tuple", 300))),
              Not(HasSubstr("Claim with")));
}

TEST(LockContention, TellsAnAdvisoryLockFromRows) {
  EXPECT_EQ(kLockContention.advise(blocked(healthy_run(), "advisory", 300))
                .proposals.at(0)
                .finding.subject.name,
            "advisory lock");
}

TEST(LockContention, KeepsQuietOnChanceMeetingsAndGrowingFiles) {
  EXPECT_EQ(worst(kLockContention.advise(blocked(healthy_run(), "tuple", 15))), Severity::note);
  Observed run = blocked(healthy_run(), "extend", 300);
  run.activity.waits[0].event = "extend";
  EXPECT_TRUE(kLockContention.advise(run).proposals.empty());
}

TEST(LockContention, IsCriticalWhereOperationsGiveUp) {
  for (const FailureKind kind : {FailureKind::lock_timeout, FailureKind::serialization}) {
    Observed run = healthy_run();
    run.operations[0].errors = {{kind, 3}};
    run.operations[0].failed = 3;
    EXPECT_EQ(worst(kLockContention.advise(run)), Severity::critical);
  }
}

}  // namespace
}  // namespace headroom::advisors::samples
