#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

Observed drained(double buffers_per_call) {
  Observed run = queue_run();
  run.catalog.indexes[1].before.density = run.catalog.indexes[1].after.density = 0.05;
  run.statements[0].work.buffers = 1000 * buffers_per_call;
  return run;
}

TEST(SparseIndex, RebuildsAThinIndexThatIsScanned) {
  const Advice advice = kSparseIndex.advise(drained(400));
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_EQ(changes_of(advice), (std::vector<Change>{{RebuildIndex{{"public", "item_state"}}}}));
}

TEST(SparseIndex, IsOnlyANoteWhereItSlowsNothing) {
  const Advice advice = kSparseIndex.advise(drained(4));
  EXPECT_EQ(worst(advice), Severity::note);
  EXPECT_EQ(advice.proposals.at(0).load_share, 0);
}

TEST(SparseIndex, CountsDeletedPagesAsEmpty) {
  Observed run = drained(400);
  run.catalog.indexes[1].before = {.bytes = 3e6, .density = 0.9, .empty_pages_share = 0.9};
  EXPECT_EQ(worst(kSparseIndex.advise(run)), Severity::warning);
}

TEST(SparseIndex, KeepsQuietOnSplitPagesAndOnTinyIndexes) {
  for (const IndexSize& size : {IndexSize{3e6, 0.5}, IndexSize{16'384, 0.01}, IndexSize{3e6}}) {
    Observed run = drained(400);
    run.catalog.indexes[1].before = run.catalog.indexes[1].after = size;
    EXPECT_TRUE(kSparseIndex.advise(run).proposals.empty());
  }
}

TEST(SparseIndex, DoesNotRebuildWhatTheLoadThinsOutAgain) {
  Observed run = drained(400);
  run.catalog.indexes[1].before.density = 0.9;
  EXPECT_TRUE(changes_of(kSparseIndex.advise(run)).empty());
}

}  // namespace
}  // namespace headroom::advisors::samples
