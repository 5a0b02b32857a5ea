#include "tests/advisors/indexes/store.h"

namespace headroom::advisors {
namespace {

using testing::ElementsAre;

class UnindexedForeignKey : public IndexRule {
 protected:
  UnindexedForeignKey() {
    run_.catalog.foreign_keys = {{"fk", task().name, {"job_id"}, job().name, {"id"}, "cascade"}};
    job().activity.deletes = 100;
    add_statement("purge", "DELETE FROM job WHERE id = $1", 2010);
  }
};

TEST_F(UnindexedForeignKey, OwnsTheServersOwnSearch) {
  Statement& search =
      add_statement("", "DELETE FROM ONLY task WHERE $1 OPERATOR(pg_catalog.=) job_id", 1000);
  search.nested = true;
  search.operations = {"purge"};
  const Advice advice = kUnindexedForeignKey.advise(run_);
  ASSERT_THAT(options_of(advice), ElementsAre("+task (job_id)"));
  EXPECT_NEAR(advice.proposals[0].load_share, 0.5, 0.01);
  EXPECT_THAT(advice.proposals[0].aim.operations, ElementsAre("purge"));
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(UnindexedForeignKey, GoesBeforeAnotherIndexOnItsColumn) {
  add_statement("list", "SELECT * FROM task WHERE job_id = $1 AND lane = $2", 2000);
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
  run_.catalog.foreign_keys.clear();
  EXPECT_THAT(options_of(kMissingIndex.advise(run_)), ElementsAre("+task (job_id, lane)"));
}

TEST_F(UnindexedForeignKey, WidensAnIndexOnPartOfTheKeyOnlyOnEvidence) {
  run_.catalog.foreign_keys[0].columns = {"job_id", "lane"};
  add_index("by_job ON task (job_id)");
  EXPECT_THAT(kUnindexedForeignKey.advise(run_), IsQuiet());
  add_statement("", "DELETE FROM ONLY task WHERE $1 OPERATOR(pg_catalog.=) job_id AND $2 = lane",
                900)
      .nested = true;
  EXPECT_THAT(options_of(kUnindexedForeignKey.advise(run_)),
              ElementsAre("+task (job_id, lane); -by_job"));
}

TEST_F(UnindexedForeignKey, LeavesOutNullsWhereMostAre) {
  task().columns[1].null_share = 0.9;
  EXPECT_THAT(options_of(kUnindexedForeignKey.advise(run_)),
              ElementsAre("+task (job_id) where job_id is not null"));
  add_index("fix ON task (job_id) WHERE job_id IS NOT NULL");
  EXPECT_THAT(kUnindexedForeignKey.advise(run_), IsQuiet());
}

TEST_F(UnindexedForeignKey, NeedsTheColumnFirstAndEveryRow) {
  add_index("second ON task (due, job_id)");
  add_index("partial ON task (job_id) WHERE state = 'ready'");
  EXPECT_THAT(options_of(kUnindexedForeignKey.advise(run_)), ElementsAre("+task (job_id)"));
  add_index("wide ON task (job_id, due)");
  EXPECT_THAT(kUnindexedForeignKey.advise(run_), IsQuiet());
}

TEST_F(UnindexedForeignKey, KeepsQuietWhereNoParentIsDeleted) {
  job().activity.deletes = 0;
  EXPECT_THAT(kUnindexedForeignKey.advise(run_), IsQuiet());
}

TEST_F(UnindexedForeignKey, KeepsQuietOnATinyChild) {
  task().after.rows = 50;
  EXPECT_THAT(kUnindexedForeignKey.advise(run_), IsQuiet());
}

}  // namespace
}  // namespace headroom::advisors
