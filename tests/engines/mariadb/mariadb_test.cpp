#include <random>
#include <thread>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "db/migration.h"
#include "engines/mariadb/database.h"
#include "engines/mariadb/ddl.h"
#include "engines/mariadb/probes/plan_tree.h"
#include "loadgen/cluster/parts.h"
#include "sql/files/sql_file.h"
#include "tests/engines/mariadb/innodb.h"
#include "tests/support/eventually.h"
#include "tests/support/mysql.h"
#include "tests/support/refusal.h"
#include "tests/support/sql.h"

namespace headroom::mariadb {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

INSTANTIATE_TEST_SUITE_P(Engines, OnEither, testing::Values(Dialect::mariadb, Dialect::mysql),
                         [](const auto& each) { return std::string(name_of(each.param)); });

TEST(Parts, TakeTheParametersThatTheyUse) {
  const std::vector<loadgen::Part> parts =
      loadgen::parts_of("claim",
                        "-- heading\n-- @pick required keep result\nSELECT $2, '$1';\n-- "
                        "@take\nUPDATE t SET a = $3 + $1 + $3\n");
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0].sql, "SELECT $1, '$1'");
  EXPECT_TRUE(parts[0].is_required && parts[0].is_kept && parts[0].is_result);
  EXPECT_EQ(parts[1].name, "claim.take");
  EXPECT_THAT(parts[1].parameters, ElementsAre(2, 0, 2));
  EXPECT_FALSE(parts[1].is_result);
  EXPECT_THAT(tests::refusal_of([] { loadgen::parts_of("claim", "-- @pick kept\nSELECT 1"); }),
              HasSubstr("'kept'"));
}

TEST_P(OnEither, ACopyHasEverythingAndStandsAlone) {
  const auto users = create_database(*users_host_);
  fill(*db::open_session(*users));
  for (db::Database* original : {database_.get(), users.get()}) {
    const auto copy = original->clone();
    EXPECT_EQ(copy->migration_probes()->schema()->size(), 6);
    const auto session = db::open_session(*copy);
    tests::run(*session, "INSERT INTO job (lane) VALUES (3)");
    EXPECT_EQ(tests::value_of(*session, "SELECT count(*) FROM a_view"), "8002");
    EXPECT_EQ(tests::value_of(*session, "SELECT count(*) FROM `the log`"), "2");
    EXPECT_EQ(tests::value_of(*db::open_session(*original), "SELECT count(*) FROM a_view"), "8001");
  }
}

TEST_P(OnEither, ATableIsCopiedAfterAnInstantDropOfAColumn) {
  tests::run(*session_,
             "CREATE TABLE wide (id int PRIMARY KEY, gone int, body text, lane int, KEY (lane)); "
             "INSERT INTO wide SELECT id, 1, body, lane FROM job; ALTER TABLE wide DROP gone");
  const auto copy = database_->clone();
  const auto session = db::open_session(*copy);
  tests::run(*session, "UPDATE wide SET lane = 5; DELETE FROM wide WHERE id > 10");
  EXPECT_EQ(tests::value_of(*session, "SELECT sum(lane) FROM wide"), "50");
}

TEST_P(OnEither, CountsTheWorkOfCallsThatSucceedOnEitherKindOfServer) {
  const auto users = create_database(*users_host_);
  fill(*db::open_session(*users));
  for (db::Database* database : {database_.get(), users.get()}) {
    const auto load = database->connect({}).session;
    for (const db::Value id : {"1", "2", "3"}) {
      load->execute(0, "SELECT body FROM job WHERE id = $1", {&id, 1}, db::Fetch::count);
      load->execute(1, "SELECT sum(id) FROM job IGNORE INDEX (by_body) WHERE lane = $1", {&id, 1},
                    db::Fetch::count);
      EXPECT_FALSE(
          load->execute(2, "INSERT INTO job (id, lane) VALUES ($1, 1)", {&id, 1}, db::Fetch::count)
              .ok());
    }
    load->publish_counters();
    EXPECT_EQ(counted(*database, "SELECT body").calls, 3);
    EXPECT_THAT(counted(*database, "SELECT body").work.buffers,
                testing::AllOf(testing::Gt(0), testing::Lt(30)));
    EXPECT_NEAR(counted(*database, "SELECT sum").work.buffers, 3 * 8001, 1000);
    EXPECT_EQ(counted(*database, "INSERT INTO job (id").calls, 0);
  }
  const auto load = database_->connect({}).session;
  tests::run(*load, "CALL count_lane(1)");
  load->publish_counters();
  if (is_mariadb()) {
    EXPECT_TRUE(counted(*database_, "SELECT count(*)").nested);
  } else {
    EXPECT_GT(counted(*database_, "CALL").work.buffers, 8000);
  }
}

TEST_F(OnMariadb, TakesTheStatementsThatWouldCrashItsDriver) {
  for (const char* sql :
       {"VALUES (7)", "SELECT(7)", "SET STATEMENT max_statement_time = 60 FOR SELECT 7",
        "IF 1 THEN DO 1; SELECT 7; END IF", "EXECUTE IMMEDIATE 'SELECT 7'",
        "DO 0; PREPARE s FROM 'SELECT 7'; EXECUTE s"}) {
    EXPECT_EQ(tests::value_of(*session_, sql), "7") << sql;
  }
  tests::run(*session_, "OPTIMIZE TABLE `the log`");
  tests::run(*session_, "CREATE OR REPLACE PROCEDURE p() BEGIN DO 1; DO 'é\\''; SELECT 'é'; END");
  EXPECT_EQ(tests::value_of(*session_, "CALL p()"), "é");
}

// The server leaves some of these without a reply, depending on where the cancel lands.
TEST_F(OnMariadb, RepeatedCancelsEndALockingReadOfASortedSubquery) {
  const std::string sql =
      "SELECT j.id FROM (SELECT seq FROM seq_1_to_100000000000 ORDER BY crc32(seq) LIMIT 32) head "
      "STRAIGHT_JOIN job j ON j.id = head.seq LIMIT 1 FOR UPDATE SKIP LOCKED";
  std::atomic<bool> has_ended = false;
  const std::jthread caller([&] {
    EXPECT_FALSE(session_->execute(0, sql, {}, db::Fetch::count).ok());
    has_ended = true;
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_TRUE(tests::eventually([&] {
    session_->cancel();
    return has_ended.load();
  }));
}

TEST_P(OnEither, AChangeIsUndoneToTheLetter) {
  const Catalog catalog = database_->probes()->catalog();
  EXPECT_THAT(catalog.foreign_keys, ElementsAre(Field(&ForeignKey::on_delete, "cascade")));
  EXPECT_EQ(find_column(*catalog.find_table({"", "job"}), "id")->largest_key, 2'147'483'647);
  const auto before = database_->migration_probes()->schema();
  const ChangeSql sql =
      to_sql({CreateIndex{{"", "job"}, {{"lane"}, {"id", true}}}, DropIndex{{"job", "by_body"}}},
             catalog, host_->flavour());
  for (const std::string& one : sql.apply) tests::run(*session_, one);
  EXPECT_NE(database_->migration_probes()->schema(), before);
  for (int twice = 0; twice < 2; ++twice) {
    for (const std::string& one : sql.undo) tests::run(*session_, one);
  }
  EXPECT_EQ(database_->migration_probes()->schema(), before);
}

TEST_P(OnEither, AChangeStoppedAnywhereEndsAsPromised) {
  tests::run(*session_, fmt::format(R"(
    CREATE TABLE task (id int PRIMARY KEY, job int, a int, b int, c int,
                       KEY z (a) COMMENT 'it''s \\ kept' {}, KEY y (b) USING BTREE KEY_BLOCK_SIZE=2, KEY x (c) COMMENT 'last',
                       CONSTRAINT of_job FOREIGN KEY (job) REFERENCES job (id)))",
                                    is_mariadb() ? "IGNORED" : "INVISIBLE"));
  const auto dump = [&] { return *tests::run(*session_, "SHOW CREATE TABLE task").rows[0][1]; };
  const auto run_first = [&](std::size_t count, const std::vector<std::string>& sql) {
    for (std::size_t n = 0; n < count; ++n) tests::run(*session_, sql[n]);
  };
  const ChangeSql sql = to_sql({CreateIndex{{"", "task"}, {{"job"}, {"a"}}},
                                DropIndex{{"task", "z"}}, DropIndex{{"task", "y"}}},
                               database_->probes()->catalog(), host_->flavour());
  const std::string before = dump();
  std::mt19937 random(7);
  for (int round = 0; round < 12; ++round) {
    run_first(random() % (sql.apply.size() + 1), sql.apply);
    if (random() % 2 == 0) {
      run_first(sql.apply.size(), sql.apply);
      EXPECT_THAT(dump(), testing::AllOf(HasSubstr("task_job_a_idx"), Not(HasSubstr("KEY `z`"))));
    }
    run_first(random() % (sql.undo.size() + 1), sql.undo);
    run_first(sql.undo.size(), sql.undo);
    ASSERT_EQ(dump(), before) << round;
  }
}

TEST_P(OnEither, ShowsWhatAStatementLocksAndWhoWaitsForAGap) {
  const auto probes = database_->probes();
  std::string why_not;
  const db::Value lane = "2";
  const auto plan = probes->explain("DELETE j FROM job j WHERE lane = $1", {&lane, 1},
                                    std::chrono::minutes(1), why_not);
  ASSERT_TRUE(plan) << why_not;
  EXPECT_GT(plan->rows_locked, 8000);
  EXPECT_EQ(steps_of(*plan).back()->table, (Relation{"", "job"}));
  EXPECT_EQ(steps_of(*plan).back()->rows_removed, 8001);

  tests::run(*session_, "START TRANSACTION; SELECT id FROM job WHERE id > 100000 FOR UPDATE");
  const std::jthread victim(
      [&] { tests::run(*db::open_session(*database_), "INSERT INTO job (lane) VALUES (2)"); });
  EXPECT_TRUE(tests::eventually([&] {
    return std::ranges::any_of(probes->busy_sessions(), [](const db::BusySession& one) {
      return one.blocking && one.blocking->lock == "gap" && one.blocking->holder_idle;
    });
  }));
  tests::run(*session_, "COMMIT");
}

TEST_P(OnEither, CountsTheEntriesThatAnIndexConditionDrops) {
  tests::run(*session_,
             "CREATE TABLE wide (a int, b int, c int, KEY (a, b)); INSERT INTO wide SELECT 1, id, "
             "id FROM job");
  const auto users = create_database(*users_host_);
  tests::run(*db::open_session(*users),
             fmt::format("CREATE TABLE wide (KEY (a, b)) SELECT * FROM {}.wide",
                         tests::value_of(*session_, "SELECT database()")));
  // MariaDB's log has pages in their place.
  for (db::Database* database : {users.get(), is_mariadb() ? users.get() : database_.get()}) {
    const auto load = database->connect({}).session;
    tests::run(*load, "SELECT c FROM wide FORCE INDEX (a) WHERE a = 1 AND b % 9000 = 7");
    load->publish_counters();
    EXPECT_GT(counted(*database, "SELECT c").work.buffers, 8000);
  }
}

TEST_P(OnEither, AnIndexThatTheOptimizerIgnoresIsNoOrdinaryOne) {
  tests::run(*session_, is_mariadb() ? "ALTER TABLE job ALTER INDEX by_body IGNORED"
                                     : "ALTER TABLE job ALTER INDEX by_body INVISIBLE");
  EXPECT_THAT(database_->probes()->catalog().indexes,
              Contains(testing::AllOf(Field(&Index::name, Relation{"job", "by_body"}),
                                      Field(&Index::method, kHiddenMethod))));
}

TEST_F(OnMysql, TakesTheStatementsThatWouldHangItsDriver) {
  tests::run(*session_, "SET @q = 'SELECT id, ''?'' FROM job WHERE id > ? ORDER BY id LIMIT ?'");
  for (const char* sql :
       {"VALUES ROW(7)", "SELECT(7)", "SET NAMES utf8mb4; DO 1; SHOW WARNINGS; SELECT 7",
        "OPTIMIZE TABLE `the log`; TABLE job LIMIT 1; SELECT 7",
        "PREPARE s FROM 'SELECT 7'; EXECUTE s",
        "SET @a = 6, @b = 1; PREPARE s FROM @q; EXECUTE s USING @a, @b"}) {
    EXPECT_EQ(tests::value_of(*session_, sql), "7") << sql;
  }
  EXPECT_EQ(session_->execute(0, "EXECUTE s USING @a, @b", {}, db::Fetch::count).row_count, 1U);
  EXPECT_FALSE(
      session_->run("DEALLOCATE PREPARE s; EXECUTE s USING @a, @b", {}, db::Fetch::count).ok());
  EXPECT_FALSE(session_->run("CHECK TABLE job", {}, db::Fetch::count).ok());
  EXPECT_EQ(tests::value_of(*session_, "SELECT 7"), "7");
}

TEST_F(OnMysql, CountsRowsWrittenAndPlansAWriteToOneTable) {
  const auto load = database_->connect({}).session;
  const db::Value last = "40";
  load->execute(0, "UPDATE job SET body = 'y' WHERE id <= $1", {&last, 1}, db::Fetch::count);
  load->publish_counters();
  EXPECT_EQ(counted(*database_, "UPDATE job").calls, 1);
  EXPECT_EQ(counted(*database_, "UPDATE job").work.rows, 40);

  std::string why_not;
  const auto plan = database_->probes()->explain(
      "UPDATE job AS j SET body = 'z' WHERE lane + 0 = 9 ORDER BY body LIMIT 5;", {},
      std::chrono::minutes(1), why_not);
  ASSERT_TRUE(plan) << why_not;
  EXPECT_EQ(plan->children.at(0).operation, "Update");
  EXPECT_EQ(steps_of(*plan).back()->operation, "Seq Scan");
  EXPECT_EQ(steps_of(*plan).back()->rows_removed, 8001);
  EXPECT_FALSE(
      database_->probes()->explain("SELECT sum(a.id ^ b.id ^ c.id) FROM job a, job b, job c", {},
                                   std::chrono::milliseconds(50), why_not));
}

TEST_F(OnMysql, KeepsExpressionIndexesAndHistograms) {
  tests::run(*session_,
             "CREATE INDEX by_tail ON job ((substr(body, 2, 3)), lane); ANALYZE TABLE job UPDATE "
             "HISTOGRAM ON lane WITH 7 BUCKETS");
  const auto before = database_->migration_probes()->schema();
  const ChangeSql sql = to_sql({DropIndex{{"job", "by_tail"}}, DropIndex{{"job", "by_body"}}},
                               database_->probes()->catalog(), host_->flavour());
  for (const std::string& one : sql.apply) tests::run(*session_, one);
  EXPECT_NE(database_->migration_probes()->schema(), before);
  for (const std::string& one : sql.undo) tests::run(*session_, one);
  EXPECT_EQ(database_->migration_probes()->schema(), before);
  const auto copy = database_->clone();
  EXPECT_EQ(tests::value_of(*db::open_session(*copy),
                            "SELECT column_name FROM information_schema.column_statistics WHERE "
                            "schema_name = database()"),
            "lane");
}

TEST_F(OnMysql, OnlyTheMarkedCopyOfARunThatEndedIsRemoved) {
  const std::string in_use = users_host_->create_database();
  const std::string left = Host(server->connection_string(), std::nullopt).create_database();
  tests::run(*session_, "CREATE DATABASE headroom_0123456789ab_1");
  const auto copies = [&] { return tests::column_of(*session_, "SHOW DATABASES"); };
  EXPECT_THAT(copies(), Contains(left));
  EXPECT_TRUE(tests::eventually([&] {
    users_host_->drop_abandoned();
    return std::ranges::count(copies(), left) == 0;
  }));
  EXPECT_THAT(copies(), testing::IsSupersetOf({in_use, std::string("headroom_0123456789ab_1")}));
}

TEST(PlanTree, GivesEachScanItsFilterAndItsWork) {
  PlanNode root;
  add_tree_steps(
      "-> Nested loop inner join  (cost=9 rows=4) (actual time=0.1..0.2 rows=2 loops=1)\n"
      "    -> Filter: (a.s = 'x on\ny')  (cost=5 rows=7) (actual time=0.1..0.2 rows=2 loops=1)\n"
      "        -> Table scan on my a  (cost=5 rows=99) (actual time=50e-6..0.2 rows=1.5e+6 "
      "loops=1)\n"
      "    -> Covering index lookup on b using k (n=a.id)  (cost=1 rows=1) (actual time=0..0 "
      "rows=3 loops=2)\n"
      "    -> Table scan on <temporary>  (never executed)\n",
      [](const std::string& alias) {
        return alias.starts_with('<') ? std::nullopt : std::optional(Relation{"", alias});
      },
      root);
  const std::vector<PlanNode>& scans = root.children.at(0).children;
  ASSERT_EQ(scans.size(), 3);
  EXPECT_EQ(scans[0].table, (Relation{"", "my a"}));
  EXPECT_EQ(scans[0].rows_removed, 1'499'998);
  EXPECT_EQ(scans[1].operation, "Index Only Scan");
  EXPECT_EQ(scans[1].index, "k");
  EXPECT_EQ(scans[2].loops, 0);
  EXPECT_EQ(root.buffers, 1'500'006);
}

}  // namespace
}  // namespace headroom::mariadb
