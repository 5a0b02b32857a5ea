#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;

Observed counting(std::vector<Filter> filters, double rows_wanted) {
  Observed run = healthy_run();
  Statement& count = run.statements[0];
  count.sql = "SELECT count(*) FROM item";
  count.work.buffers = 2.5e6;
  count.work.server_ms = 9000;
  count.shape = Shape{{{.table = kItem, .filters = std::move(filters)}}};
  count.plan = {.operation = "Seq Scan", .table = kItem, .rows = rows_wanted, .loops = 1};
  return run;
}

TEST(HistoryGrowth, AdvisesAPurgeThatIsNeverAChange) {
  const Advice advice = kHistoryGrowth.advise(counting({}, 1e5));
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_TRUE(changes_of(advice).empty());
  EXPECT_THAT(text_of(advice), HasSubstr("DELETE FROM"));
}

TEST(HistoryGrowth, LeavesToAnIndexWhatAnIndexCanSkip) {
  EXPECT_EQ(worst(kHistoryGrowth.advise(counting({{.column = "state"}}, 9e4))), Severity::warning);
  EXPECT_TRUE(kHistoryGrowth.advise(counting({{.column = "state"}}, 100)).proposals.empty());
  EXPECT_TRUE(kHistoryGrowth.advise(counting({{"id", Comparison::join}}, 1e5)).proposals.empty());
}

TEST(HistoryGrowth, KeepsQuietOnASmallTable) {
  Observed run = counting({}, 500);
  run.catalog.tables[0].before.rows = 500;
  EXPECT_TRUE(kHistoryGrowth.advise(run).proposals.empty());
}

TEST(HistoryGrowth, NotesATableThatNothingPurges) {
  Observed run = healthy_run();
  run.catalog.tables[0].activity.inserts = 1000;
  EXPECT_EQ(worst(kHistoryGrowth.advise(run)), Severity::note);
  EXPECT_THAT(text_of(kHistoryGrowth.advise(run)), HasSubstr("230 MB"));
  run.catalog.tables[0].activity.deletes = 900;
  EXPECT_TRUE(kHistoryGrowth.advise(run).proposals.empty());
}

}  // namespace
}  // namespace headroom::advisors::samples
