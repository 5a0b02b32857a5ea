#include "tests/advisors/indexes/store.h"

namespace headroom::advisors {
namespace {

using testing::ElementsAre;

class UnusedIndex : public IndexRule {
 protected:
  UnusedIndex() {
    task().activity.inserts = 100;
    add_statement("add", "INSERT INTO task DEFAULT VALUES", 20);
  }
};

TEST_F(UnusedIndex, DropsATablesIdleIndexesTogether) {
  add_index("a ON task (due)", 0);
  add_index("b ON task (lane)", 0);
  add_index("read ON task (rank)", 1);
  const Advice advice = kUnusedIndex.advise(run_);
  ASSERT_THAT(options_of(advice), ElementsAre("-a; -b"));
  EXPECT_THAT(advice.proposals[0].aim.operations, ElementsAre("add"));
  EXPECT_DOUBLE_EQ(advice.proposals[0].load_share, 0.3);
}

TEST_F(UnusedIndex, CountsOnlyUpdatesOfItsOwnColumnsOnMariadb) {
  run_.server.dialect = Dialect::mariadb;
  task().activity = {.updates = 1000};
  add_index("a ON task (due)", 0);
  add_statement("beat", "UPDATE task SET beat = now() WHERE id = $1", 20);
  EXPECT_THAT(kUnusedIndex.advise(run_), IsQuiet());
  add_statement("delay", "UPDATE task SET due = now() WHERE id = $1", 20);
  EXPECT_THAT(options_of(kUnusedIndex.advise(run_)), ElementsAre("-a"));
}

TEST_F(UnusedIndex, AlsoTriesThemWithTheRedundantOnes) {
  add_index("a ON task (due)", 0);
  add_index("twin ON task (id)", 0);
  EXPECT_THAT(options_of(kUnusedIndex.advise(run_)), ElementsAre("-a", "-a; -twin"));
}

TEST_F(UnusedIndex, KeepsWhatEnforcesOrSupportsAConstraint) {
  run_.catalog.foreign_keys = {{"fk", task().name, {"job_id"}, job().name, {"id"}}};
  add_index("by_job ON task (job_id)", 0);
  add_index("one_each ON task (due)", 0).unique = true;
  add_index("identity ON task (beat)", 0).required = true;
  EXPECT_THAT(kUnusedIndex.advise(run_), IsQuiet());
}

TEST_F(UnusedIndex, KeepsWhatAStatementHadNoChanceToUse) {
  add_index("by_due ON task (due)", 0);
  add_statement("reap", "DELETE FROM task WHERE due < now()", 0).calls = 0;
  EXPECT_THAT(kUnusedIndex.advise(run_), IsQuiet());
}

TEST_F(UnusedIndex, KeepsQuietOnTablesThatAreTinyOrNotWritten) {
  add_index("by_owner ON job (owner)", 0);
  add_index("by_due ON task (due)", 0);
  task().after.bytes = 8192;
  EXPECT_THAT(kUnusedIndex.advise(run_), IsQuiet());
}

}  // namespace
}  // namespace headroom::advisors
