#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

Observed held() {
  Observed run = queue_run();
  run.activity.oldest_snapshot = {"report", "SELECT pg_sleep($1)", 10'000, 900, 1};
  run.catalog.tables[0].after.dead_rows = 50'000;
  return run;
}

TEST(OldSnapshot, EndsTheHolderAndThenVacuums) {
  const Advice advice = kOldSnapshot.advise(held());
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_EQ(advice.proposals.at(0).finding.subject.name, "report");
  EXPECT_EQ(changes_of(advice), (std::vector<Change>{{EndHeldTransactions{}, Vacuum{kItem}}}));
}

TEST(OldSnapshot, KeepsQuietOnAShortTransaction) {
  Observed run = held();
  run.activity.oldest_snapshot->age_ms = 300;
  EXPECT_TRUE(kOldSnapshot.advise(run).proposals.empty());
}

TEST(OldSnapshot, KeepsQuietWhereNoRowDies) {
  Observed run = held();
  run.catalog.tables[0].after.dead_rows = 0;
  run.catalog.tables[0].activity = {.inserts = 5000};
  EXPECT_TRUE(kOldSnapshot.advise(run).proposals.empty());
}

TEST(OldSnapshot, NeverEndsTheLoadsOwnWork) {
  Observed run = held();
  run.activity.oldest_snapshot->sql = run.statements[0].sql;
  EXPECT_TRUE(changes_of(kOldSnapshot.advise(run)).empty());
}

}  // namespace
}  // namespace headroom::advisors::samples
