#include "tests/advisors/indexes/store.h"

namespace headroom::advisors {
namespace {

using testing::ElementsAre;

using InvalidIndex = IndexRule;

TEST_F(InvalidIndex, RepairsWhatAStatementNeedsInsteadOfAddingAnother) {
  add_index("by_due ON task (due)", 0).valid = false;
  add_statement("find", "SELECT * FROM task WHERE due = $1", 2000);
  const Advice advice = kInvalidIndex.advise(run_);
  ASSERT_THAT(options_of(advice), ElementsAre("rebuild by_due"));
  EXPECT_GT(advice.proposals[0].load_share, 0.9);
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(InvalidIndex, DropsWhatNobodyMisses) {
  add_index("by_due ON task (due)", 0).valid = false;
  EXPECT_THAT(options_of(kInvalidIndex.advise(run_)), ElementsAre("-by_due"));
}

TEST_F(InvalidIndex, WarnsOfUniquenessThatIsNotAssured) {
  Index& index = add_index("one_each ON task (due)", 0);
  index.valid = false;
  index.unique = true;
  const Advice advice = kInvalidIndex.advise(run_);
  ASSERT_THAT(options_of(advice), ElementsAre("rebuild one_each"));
  EXPECT_EQ(advice.proposals[0].finding.severity, Severity::warning);
}

TEST_F(InvalidIndex, DropsTheLeftoverOfAFailedRebuild) {
  Index& index = add_index("task_pkey_ccnew ON task USING btree (id)", 0);
  index.valid = false;
  index.unique = true;
  run_.catalog.indexes[1].definition = "CREATE UNIQUE INDEX task_pkey ON task USING btree (id)";
  EXPECT_THAT(options_of(kInvalidIndex.advise(run_)), ElementsAre("-task_pkey_ccnew"));
}

TEST_F(InvalidIndex, KeepsQuietWhereAllAreValid) {
  EXPECT_THAT(kInvalidIndex.advise(run_), IsQuiet());
}

}  // namespace
}  // namespace headroom::advisors
