#include <random>
#include <thread>

#include <gmock/gmock.h>

#include "db/migration.h"
#include "engines/mariadb/database.h"
#include "engines/mariadb/ddl.h"
#include "loadgen/cluster/parts.h"
#include "sql/files/sql_file.h"
#include "tests/support/eventually.h"
#include "tests/support/refusal.h"
#include "tests/support/sql.h"

namespace headroom::mariadb {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

constexpr const char* kStore = R"(
  CREATE TABLE job (id int AUTO_INCREMENT PRIMARY KEY, lane int NOT NULL, body varchar(200),
                    twice int AS (lane * 2), KEY by_body (body(10), lane DESC));
  INSERT INTO job (lane, body) SELECT 1 + 2 * (seq % 2), repeat('x', 150) FROM seq_1_to_8000;
  CREATE TABLE `the log` (job int, FOREIGN KEY (job) REFERENCES job (id) ON DELETE CASCADE);
  CREATE VIEW inner_view AS SELECT id FROM job;
  CREATE VIEW a_view AS SELECT id FROM inner_view;
  CREATE TRIGGER logged AFTER INSERT ON job FOR EACH ROW BEGIN INSERT INTO `the log` VALUES (new.id); END;
  CREATE PROCEDURE count_lane(n int) BEGIN SELECT count(*) FROM job WHERE lane = n; END;
  INSERT INTO job (lane) VALUES (1);
  ANALYZE TABLE job;
)";

class OnMariadb : public testing::Test {
 protected:
  static void SetUpTestSuite() { server = std::make_unique<PrivateServer>(PrivateServerOptions{}); }
  static void TearDownTestSuite() { server.reset(); }

  OnMariadb() { fill(*session_); }

  static void fill(db::Session& session) {
    for (const std::string& sql : statements_of(kStore, Dialect::mariadb)) tests::run(session, sql);
  }

  static db::StatementCounters counted(db::Database& database, std::string_view words) {
    for (const db::StatementCounters& one : database.probes()->statements()) {
      if (one.sql.find(words) != std::string::npos) return one;
    }
    return {};
  }

  // Its lock, and whether it is held during work on the table.
  std::string traced(db::MigrationProbes& probes, const std::string& sql) {
    MigrationStep step{.sql = sql};
    const db::Result result = probes.trace(
        *session_, [&] { return session_->run(sql, {}, db::Fetch::count); }, step);
    if (!result.ok()) return result.failure->message;
    return (step.locks.empty() ? "no lock" : step.locks[0].mode) +
           (step.work.empty() ? "" : " at work");
  }

  static inline std::unique_ptr<PrivateServer> server;
  Host host_{server->connection_string(), server->files()};
  Host users_host_{server->connection_string(), std::nullopt};  // as --target would see it
  std::unique_ptr<db::Database> database_ = create_database(host_);
  std::unique_ptr<db::Session> session_ = db::open_session(*database_);
};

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

TEST_F(OnMariadb, ACopyHasEverythingAndStandsAlone) {
  const auto users = create_database(users_host_);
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

TEST_F(OnMariadb, CountsTheWorkOfCallsThatSucceedOnEitherKindOfServer) {
  const auto users = create_database(users_host_);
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
  EXPECT_TRUE(counted(*database_, "SELECT count(*)").nested);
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

TEST_F(OnMariadb, AChangeIsUndoneToTheLetter) {
  const Catalog catalog = database_->probes()->catalog();
  EXPECT_THAT(catalog.foreign_keys, ElementsAre(Field(&ForeignKey::on_delete, "cascade")));
  EXPECT_EQ(find_column(*catalog.find_table({"", "job"}), "id")->largest_key, 2'147'483'647);
  const auto before = database_->migration_probes()->schema();
  const ChangeSql sql = to_sql(
      {CreateIndex{{"", "job"}, {{"lane"}, {"id", true}}}, DropIndex{{"job", "by_body"}}}, catalog);
  for (const std::string& one : sql.apply) tests::run(*session_, one);
  EXPECT_NE(database_->migration_probes()->schema(), before);
  for (int twice = 0; twice < 2; ++twice) {
    for (const std::string& one : sql.undo) tests::run(*session_, one);
  }
  EXPECT_EQ(database_->migration_probes()->schema(), before);
}

TEST_F(OnMariadb, AChangeStoppedAnywhereEndsAsPromised) {
  tests::run(*session_, R"(
    CREATE TABLE task (id int PRIMARY KEY, job int, a int, b int, c int,
                       KEY z (a) COMMENT 'it''s \\ kept' IGNORED, KEY y (b) USING BTREE KEY_BLOCK_SIZE=2, KEY x (c) COMMENT 'last',
                       CONSTRAINT of_job FOREIGN KEY (job) REFERENCES job (id)))");
  const auto dump = [&] { return *tests::run(*session_, "SHOW CREATE TABLE task").rows[0][1]; };
  const auto run_first = [&](std::size_t count, const std::vector<std::string>& sql) {
    for (std::size_t n = 0; n < count; ++n) tests::run(*session_, sql[n]);
  };
  const ChangeSql sql = to_sql({CreateIndex{{"", "task"}, {{"job"}, {"a"}}},
                                DropIndex{{"task", "z"}}, DropIndex{{"task", "y"}}},
                               database_->probes()->catalog());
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

TEST_F(OnMariadb, ShowsWhatAStatementLocksAndWhoWaitsForAGap) {
  const auto probes = database_->probes();
  std::string why_not;
  const db::Value lane = "2";
  const auto plan = probes->explain("DELETE j FROM job j WHERE lane = $1", {&lane, 1},
                                    std::chrono::minutes(1), why_not);
  ASSERT_TRUE(plan) << why_not;
  EXPECT_GT(plan->rows_locked, 8000);
  EXPECT_EQ(plan->children.at(0).table, (Relation{"", "job"}));
  EXPECT_EQ(plan->children.at(0).rows_removed, 8001);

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

TEST_F(OnMariadb, TellsAMigrationThatBlocksFromOneThatDoesNot) {
  const auto probes = database_->migration_probes();
  tests::run(*session_, "ALTER TABLE job DROP twice");
  EXPECT_EQ(traced(*probes, "ALTER TABLE job ADD COLUMN note text"), "EXCLUSIVE");
  EXPECT_EQ(traced(*probes, "CREATE INDEX by_lane ON job (lane)"), "EXCLUSIVE");
  const bool copies_online = tests::value_of(*session_, "SELECT @@version >= '11.2'") == "1";
  EXPECT_EQ(traced(*probes, "ALTER TABLE job MODIFY lane bigint NOT NULL"),
            copies_online ? "EXCLUSIVE" : "SHARED NO WRITE at work");
  EXPECT_EQ(traced(*probes, "UPDATE job SET note = ''"), "locks on every row and gap at work");
  const std::string needless = "ALTER TABLE job ADD INDEX again (lane, id), LOCK=SHARED";
  EXPECT_EQ(traced(*probes, needless), "SHARED NO WRITE at work");
  EXPECT_THAT(
      probes->safe_form(needless, {}).value().statements,
      ElementsAre("ALTER TABLE job ADD INDEX again (lane, id), ALGORITHM=INPLACE, LOCK=NONE"));
}

TEST_F(OnMariadb, AWritableServerInAnotherTimeZoneIsNoStandbyAndHasNoOldTransaction) {
  const std::string name = tests::value_of(*session_, "SELECT database()");
  tests::run(*session_, "SET GLOBAL time_zone = '+13:00'");
  const auto store = inspect_store(host_.connection_string(name));
  tests::run(*session_, "SET GLOBAL time_zone = 'SYSTEM'");
  EXPECT_FALSE(store->facts().standby);
  tests::run(*session_, "BEGIN");
  tests::run(*session_, "UPDATE job SET lane = 2 WHERE id = 1");
  std::optional<double> age_ms;
  ASSERT_TRUE(tests::eventually([&] {
    for (const db::LiveSession& one : store->look().sessions) {
      if (one.busy.transaction_age_ms > 0) age_ms = one.busy.transaction_age_ms;
    }
    return age_ms.has_value();
  }));
  EXPECT_LT(*age_ms, 30 * 60'000);
  tests::run(*session_, "ROLLBACK");
}

TEST_F(OnMariadb, ALiveStoreShowsARunningStatementWithStandardStrings) {
  const std::string name = tests::value_of(*session_, "SELECT database()");
  EXPECT_THAT(tests::refusal_of([&] { inspect_store(server->connection_string()); }),
              HasSubstr(name));
  const auto store = inspect_store(host_.connection_string(name));
  EXPECT_EQ(store->facts().database, name);
  EXPECT_EQ(store->catalog().tables.size(), 2);
  const std::jthread sleeper(
      [&] { session_->run("SELECT sleep(60), \"text\"", {}, db::Fetch::count); });
  EXPECT_TRUE(tests::eventually([&] {
    return std::ranges::any_of(store->look().sessions, [](const db::LiveSession& one) {
      return one.busy.sql == "SELECT sleep(60), 'text'";
    });
  }));
  session_->cancel();
  EXPECT_THAT(store->unseen(), Contains(Field(&Unseen::evidence, Evidence::index_pages)));
}

}  // namespace
}  // namespace headroom::mariadb
