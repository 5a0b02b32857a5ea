#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

Observed after_burst(std::optional<double> changed) {
  Observed run = queue_run();
  run.catalog.tables[0].activity = {};
  run.catalog.tables[0].rows_changed_since_analyze = changed;
  run.statements[0].plan->estimated_rows = 1;
  run.statements[0].plan->rows = 400;
  return run;
}

TEST(StaleStatistics, AnalysesAndSetsATriggerThatCatchesTheNextBurst) {
  const Advice advice = kStaleStatistics.advise(after_burst(450));
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_EQ(changes_of(advice),
            (std::vector<Change>{{SetAutovacuum{kItem, {}, 200}, Analyze{kItem}}}));
}

TEST(StaleStatistics, SuspectsThemWhereTheCountersAreLost) {
  EXPECT_EQ(worst(kStaleStatistics.advise(after_burst(std::nullopt))), Severity::warning);
}

TEST(StaleStatistics, KeepsQuietWhereFreshOnesMisjudge) {
  EXPECT_TRUE(kStaleStatistics.advise(after_burst(0)).proposals.empty());
}

TEST(StaleStatistics, KeepsQuietOnAScanThatALimitCutShort) {
  Observed run = queue_run();
  run.catalog.tables[0].rows_changed_since_analyze = 5000;
  EXPECT_TRUE(kStaleStatistics.advise(run).proposals.empty());
}

TEST(StaleStatistics, NeedsNoPlanForACostlyStatementOnATableNeverAnalysed) {
  Observed run = queue_run();
  run.catalog.tables[0].analyzed = false;
  run.statements[0].plan.reset();
  run.statements[0].work.buffers = 1e6;
  EXPECT_EQ(worst(kStaleStatistics.advise(run)), Severity::warning);
}

}  // namespace
}  // namespace headroom::advisors::samples
