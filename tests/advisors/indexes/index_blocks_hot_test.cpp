#include "tests/advisors/indexes/store.h"

namespace headroom::advisors {
namespace {

using testing::ElementsAre;

class IndexBlocksHot : public IndexRule {
 protected:
  IndexBlocksHot() {
    task().activity.updates = 100;
    add_statement("beat", "UPDATE task SET beat = now() WHERE id = $1", 12);
  }
};

TEST_F(IndexBlocksHot, DropsAnIdleBlockerWithAndWithoutRoom) {
  add_index("by_beat ON task (beat)", 0);
  const Advice advice = kIndexBlocksHot.advise(run_);
  ASSERT_THAT(options_of(advice), ElementsAre("-by_beat", "-by_beat; room; rewrite"));
  EXPECT_TRUE(advice.proposals[0].aim.depends_on_ageing);
  EXPECT_THAT(advice.proposals[0].aim.operations, ElementsAre("beat"));
  EXPECT_THAT(kUnusedIndex.advise(run_), IsQuiet());
}

TEST_F(IndexBlocksHot, NarrowsAnIndexThatIsRead) {
  task().fill_factor = 70;
  add_index("by_job ON task (job_id) INCLUDE (beat, due)");
  EXPECT_THAT(options_of(kIndexBlocksHot.advise(run_)),
              ElementsAre("+task (job_id) including due; -by_job"));
}

TEST_F(IndexBlocksHot, WeighsTheReadersOfTheColumn) {
  task().fill_factor = 70;
  add_index("by_beat ON task (beat)", 1);
  EXPECT_THAT(kIndexBlocksHot.advise(run_), IsQuiet());
  task().after.bytes = 30 * 8192;
  EXPECT_THAT(options_of(kIndexBlocksHot.advise(run_)), ElementsAre("-by_beat"));
}

TEST_F(IndexBlocksHot, KeepsAnIndexThatGivesAStatementItsOrder) {
  add_index("oldest ON task (lane, beat)");
  add_statement("pick", "SELECT id FROM task WHERE lane = $1 ORDER BY beat LIMIT 1", 4);
  EXPECT_THAT(kIndexBlocksHot.advise(run_), IsQuiet());
}

TEST_F(IndexBlocksHot, KeepsQuietWhereOneBlockerMustStay) {
  add_index("by_beat ON task (beat)", 0);
  add_index("one_each ON task (lane, beat)", 0).unique = true;
  EXPECT_THAT(kIndexBlocksHot.advise(run_), IsQuiet());
}

TEST_F(IndexBlocksHot, KeepsQuietWhereTheWrittenValueDoesNotChange) {
  add_index("by_beat ON task (beat)", 0);
  task().activity.heap_only_updates = 98;
  EXPECT_THAT(kIndexBlocksHot.advise(run_), IsQuiet());
}

}  // namespace
}  // namespace headroom::advisors
