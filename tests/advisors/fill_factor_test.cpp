#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;
using testing::Not;

Observed full_pages(const std::string& column, double inserts) {
  Observed run = healthy_run();
  run.statements[0].shape->accesses[0].columns_written = {column};
  run.catalog.tables[0].activity.heap_only_updates = 200;
  run.catalog.tables[0].activity.inserts = inserts;
  return run;
}

TEST(FillFactor, SweepsLowValuesWithoutARewriteWhereNewRowsGrow) {
  const Advice advice = kFillFactor.advise(full_pages("result", 1000));
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_EQ(changes_of(advice), (std::vector<Change>{{SetFillFactor{kItem, 70}},
                                                     {SetFillFactor{kItem, 50}},
                                                     {SetFillFactor{kItem, 30}},
                                                     {SetFillFactor{kItem, 20}}}));
  EXPECT_TRUE(advice.proposals[0].aim.depends_on_ageing);
  EXPECT_EQ(advice.proposals[0].current_x, 100);
}

TEST(FillFactor, RewritesWhereTheUpdatesFallOnStoredRows) {
  const Change rewrite{SetFillFactor{kItem, 70}, RewriteTable{kItem}};
  EXPECT_EQ(changes_of(kFillFactor.advise(full_pages("result", 0))).at(0), rewrite);
  Observed backlog = full_pages("result", 1000);
  backlog.catalog.tables[0].columns[3].null_share = 0.5;
  EXPECT_EQ(changes_of(kFillFactor.advise(backlog)).at(0), rewrite);
}

TEST(FillFactor, KeepsQuietWherePackedPagesLoosenByThemselves) {
  const Advice advice = kFillFactor.advise(full_pages("seen_at", 0));
  EXPECT_EQ(worst(advice), Severity::note);
  EXPECT_TRUE(changes_of(advice).empty());
  EXPECT_THAT(text_of(advice), HasSubstr("gain free space by themselves"));
}

TEST(FillFactor, TriesRowsOfOneSizeThatAreUpdatedManyAtATime) {
  Observed run = full_pages("seen_at", 0);
  run.statements[0].calls = 10;
  EXPECT_EQ(changes_of(kFillFactor.advise(run)).size(), 4);
  run.work_trend = {20, 17, 14, 12};
  EXPECT_TRUE(changes_of(kFillFactor.advise(run)).empty());
}

TEST(FillFactor, NamesTheIndexThatRulesItOut) {
  const Advice advice = kFillFactor.advise(queue_run());
  EXPECT_EQ(advice.proposals.at(0).load_share, 0);  // its options only draw a curve
  EXPECT_THAT(advice.proposals[0].finding.summary, HasSubstr("item_state"));
}

TEST(FillFactor, TriesOnlyValuesBelowThePresentOne) {
  Observed run = full_pages("result", 1000);
  run.catalog.tables[0].fill_factor = 30;
  EXPECT_EQ(changes_of(kFillFactor.advise(run)), (std::vector<Change>{{SetFillFactor{kItem, 20}}}));
  run.catalog.tables[0].fill_factor = 20;
  EXPECT_EQ(worst(kFillFactor.advise(run)), Severity::note);
}

TEST(FillFactor, DoesNotCallAnUnparsedUpdateHealthy) {
  Observed run = full_pages("result", 1000);
  run.statements[0].shape.reset();
  const Advice advice = kFillFactor.advise(run);
  EXPECT_EQ(advice.not_checked.size(), 1);
  EXPECT_THAT(text_of(advice), Not(HasSubstr("will not help")));
}

}  // namespace
}  // namespace headroom::advisors::samples
