#include "tests/advisors/indexes/store.h"

namespace headroom::advisors {
namespace {

using testing::ElementsAre;

using RedundantIndex = IndexRule;

TEST_F(RedundantIndex, KeepsOneOfSeveralCopies) {
  add_index("a ON task (due)", 0);
  add_index("b ON task (due DESC)", 9);
  add_index("c ON task (due)", 0);
  const Advice advice = kRedundantIndex.advise(run_);
  ASSERT_THAT(options_of(advice), ElementsAre("-c; -a"));
  EXPECT_EQ(advice.proposals[0].load_share, 0);
}

TEST_F(RedundantIndex, DropsTheCopyOfAKeyAndNotTheKey) {
  add_index("copy ON task (id)", 5000);
  EXPECT_THAT(options_of(kRedundantIndex.advise(run_)), ElementsAre("-copy"));
}

TEST_F(RedundantIndex, DropsAPrefixOfAnIndexInUse) {
  add_index("narrow ON task (job_id)");
  add_index("wide ON task (job_id, due)");
  EXPECT_THAT(options_of(kRedundantIndex.advise(run_)), ElementsAre("-narrow"));
}

TEST_F(RedundantIndex, KeepsAPrefixOfAnIdleOrMuchLargerIndex) {
  add_index("narrow ON task (job_id)");
  add_index("idle ON task (job_id, due)", 0);
  add_index("large ON task (job_id, body)").after.bytes = 1e8;
  EXPECT_THAT(kRedundantIndex.advise(run_), IsQuiet());
}

TEST_F(RedundantIndex, KeepsIndexesThatOnlyLookAlike) {
  add_index("one_each ON task (beat)").unique = true;
  for (const char* definition :
       {"a ON task (beat, due)", "b ON task (lane, rank)", "c ON task (lane, rank DESC)",
        "d ON task (lane) WHERE state = 'x'", "e ON task (body text_pattern_ops)",
        "f ON task (body)", "g ON task USING brin (lane)", "h ON task (lane) INCLUDE (due)"}) {
    add_index(definition);
  }
  EXPECT_THAT(kRedundantIndex.advise(run_), IsQuiet());
}

TEST_F(RedundantIndex, TellsPartitionsApart) {
  task().partitions = {{"public", "p1"}, {"public", "p2"}};
  add_index("a ON public.p1 USING btree (due)");
  add_index("b ON public.p2 USING btree (due)");
  EXPECT_THAT(kRedundantIndex.advise(run_), IsQuiet());
}

}  // namespace
}  // namespace headroom::advisors
