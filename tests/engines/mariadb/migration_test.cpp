#include "tests/engines/mariadb/innodb.h"

namespace headroom::mariadb {
namespace {

using testing::ElementsAre;

TEST_P(OnEither, TellsAMigrationThatBlocksFromOneThatDoesNot) {
  const auto probes = database_->migration_probes();
  tests::run(*session_, "ALTER TABLE job DROP twice");
  EXPECT_EQ(traced(*probes, "ALTER TABLE job ADD COLUMN note text"), "EXCLUSIVE");
  EXPECT_EQ(traced(*probes, "CREATE INDEX by_lane ON job (lane)"), "EXCLUSIVE");
  const bool copies_online =
      is_mariadb() && tests::value_of(*session_, "SELECT @@version >= '11.2'") == "1";
  EXPECT_EQ(traced(*probes, "ALTER TABLE job MODIFY lane bigint NOT NULL"),
            copies_online ? "EXCLUSIVE" : "SHARED NO WRITE at work");
  EXPECT_EQ(traced(*probes, "UPDATE job SET note = ''"), "locks on every row and gap at work");
  const std::string needless = "ALTER TABLE job ADD INDEX again (lane, id), LOCK=SHARED";
  EXPECT_EQ(traced(*probes, needless), "SHARED NO WRITE at work");
  EXPECT_THAT(
      probes->safe_form(needless, {}).value().statements,
      ElementsAre("ALTER TABLE job ADD INDEX again (lane, id), ALGORITHM=INPLACE, LOCK=NONE"));
}

TEST_P(OnEither, SeesThroughExecuteAndTellsARenameFromACopy) {
  const auto probes = database_->migration_probes();
  tests::run(
      *session_,
      "CREATE TABLE plain (id int PRIMARY KEY, n int); INSERT INTO plain SELECT id, lane FROM job");
  const bool copies_online =
      is_mariadb() && tests::value_of(*session_, "SELECT @@version >= '11.2'") == "1";
  const std::string copy = copies_online ? "EXCLUSIVE" : "SHARED NO WRITE at work";
  for (const auto& [clause, lock] :
       {std::pair{"ADD m int", std::string("EXCLUSIVE")}, {"MODIFY n bigint", copy}}) {
    tests::run(*session_, fmt::format("SET @sql = 'ALTER TABLE plain {}'", clause));
    EXPECT_EQ(traced(*probes, "PREPARE s FROM @sql"), "no lock");
    EXPECT_EQ(traced(*probes, "EXECUTE S"), lock);
  }
  EXPECT_EQ(traced(*probes, "ALTER TABLE plain PARTITION BY HASH (id) PARTITIONS 2"), copy);
  EXPECT_EQ(traced(*probes, "ALTER TABLE plain RENAME TO renamed"), "EXCLUSIVE");
}

TEST_P(OnEither, CountsARebuildOrAScanUnderALockAsWork) {
  const auto probes = database_->migration_probes();
  EXPECT_EQ(traced(*probes, "OPTIMIZE TABLE job"), "EXCLUSIVE");
  traced(*probes, "LOCK TABLES job WRITE");
  EXPECT_EQ(traced(*probes, "OPTIMIZE TABLE job"), "LOCK TABLES WRITE at work");
  traced(*probes, "UNLOCK TABLES");
  traced(*probes, "FLUSH TABLES job WITH READ LOCK");
  EXPECT_EQ(traced(*probes, "SELECT sum(lane) FROM job"), "LOCK TABLES READ at work");
  traced(*probes, "UNLOCK TABLES");
  traced(*probes, "FLUSH TABLES WITH READ LOCK");
  EXPECT_EQ(traced(*probes, "SELECT sum(lane) FROM job"), "LOCK TABLES READ at work");
  traced(*probes, "UNLOCK TABLES");
  tests::run(*session_, "CREATE TABLE words (id int PRIMARY KEY, body text, FULLTEXT (body))");
  EXPECT_EQ(traced(*probes, "OPTIMIZE TABLE words"), "SHARED NO WRITE at work");
}

}  // namespace
}  // namespace headroom::mariadb
