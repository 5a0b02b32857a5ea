#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engines/postgres/engine.h"
#include "tests/support/sql.h"

namespace headroom::postgres {
namespace {

// A server that treats every store as large.
class Rewinding : public testing::Test {
 protected:
  Rewinding() {
    const auto session = db::open_session(*store_);
    tests::run(
        *session,
        "CREATE EXTENSION amcheck; CREATE TABLE job (id int PRIMARY KEY, state int, body text);"
        "INSERT INTO job SELECT n, 0, repeat('x', 200) FROM generate_series(1, 60000) n;"
        "CREATE UNLOGGED TABLE note AS SELECT * FROM job");
  }

  static std::string contents_of(db::Database& database) {
    const auto session = db::open_session(database);
    tests::run(*session, "SELECT bt_index_parent_check('job_pkey', true)");
    return tests::value_of(
        *session,
        "SELECT concat_ws(' ', (SELECT sum(hashtext(concat(ctid, job))) FROM job),"
        " (SELECT sum(state) FROM note), pg_relation_size('job'),"
        " (SELECT count(*) FROM pg_class WHERE relname ~ '^(job|t\\d)'))");
  }

  std::unique_ptr<db::Engine> engine_ = start_private_server({.in_place_bytes = 0}, {});
  std::unique_ptr<db::Database> store_ = engine_->create_database();
};

TEST_F(Rewinding, EachCloneStartsAsItsParentWhateverTheLastOneDid) {
  const std::string before = contents_of(*store_);
  for (const char* change :
       {"UPDATE job SET state = 1 WHERE id % 50 = 0",
        "INSERT INTO job SELECT -id, 2, body FROM job", "UPDATE note SET state = 1 WHERE id < 9",
        "CREATE INDEX ON job (state, id)", "TRUNCATE job", "DELETE FROM job WHERE id > 100",
        "CLUSTER job USING job_pkey; UPDATE job SET state = 3"}) {
    const auto copy = store_->clone();
    EXPECT_TRUE(store_->clones_in_place());
    ASSERT_EQ(contents_of(*copy), before) << "before " << change;
    tests::run(*db::open_session(*copy), change);
    tests::run(*db::open_session(*copy), "VACUUM job");
    EXPECT_NE(contents_of(*copy), before) << change;
  }
  EXPECT_EQ(contents_of(*store_), before);
}

TEST_F(Rewinding, ClonesOfClonesKeepTheirOwnChangesWhenTheyTakeTurns) {
  std::vector<std::pair<std::unique_ptr<db::Database>, std::string>> copies;
  copies.emplace_back(store_->clone(), contents_of(*store_));
  std::minstd_rand random(1);
  for (int round = 1; round <= 6; ++round) {
    auto copy = copies[random() % copies.size()].first->clone();
    tests::run(*db::open_session(*copy), fmt::format("UPDATE job SET state = state + {0} WHERE id "
                                                     "% 40 = {0}; CREATE TABLE t{0} AS TABLE job",
                                                     round));
    std::string contents = contents_of(*copy);
    copies.emplace_back(std::move(copy), std::move(contents));
  }
  std::ranges::shuffle(copies, random);
  for (const auto& [copy, contents] : copies) EXPECT_EQ(contents_of(*copy), contents);
}

}  // namespace
}  // namespace headroom::postgres
