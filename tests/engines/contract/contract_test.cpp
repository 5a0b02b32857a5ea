// What every engine and driver must do. It touches only databases that it creates.

#include <algorithm>
#include <future>
#include <map>

#include <gmock/gmock.h>

#include "loadgen/cluster/cluster_driver.h"
#include "loadgen/proxy/proxy.h"
#include "loadgen/scenario/scenario_file.h"
#include "model/traits.h"
#include "tests/engines/contract/subjects.h"
#include "tests/support/eventually.h"
#include "tests/support/sql.h"
#include "trials/runner/load_runner.h"

namespace headroom::contract {

void PrintTo(const EngineUnderTest& subject, std::ostream* to) { *to << subject.name; }

namespace {

using namespace std::chrono_literals;
using db::Fetch;
using db::Row;
using testing::ElementsAre;
using testing::IsEmpty;

// The name of its failure, or "ok".
std::string outcome_of(const db::Result& result) {
  return result.ok() ? "ok" : std::string(name_of(result.failure->kind));
}

std::string outcome_of(db::Session& session, const std::string& sql) {
  return outcome_of(session.run(sql, {}, Fetch::count));
}

std::vector<Row> numbered_rows(int from, int count) {
  std::vector<Row> rows;
  for (int id = from; id < from + count; ++id) {
    rows.push_back({std::to_string(id), std::to_string(id % 500),
                    id % 7 == 0 ? db::Value() : db::Value("é" + std::string(id % 60, 'x'))});
  }
  return rows;
}

class Contract : public testing::TestWithParam<EngineUnderTest> {
 protected:
  static constexpr const char* kInsert = "INSERT INTO jobs (id, lane, note) VALUES ($1, $2, $3)";
  static constexpr const char* kTouch = "UPDATE jobs SET lane = lane + 1 WHERE id = ";

  static void TearDownTestSuite() { started().clear(); }

  static std::map<std::string, Running>& started() {
    static std::map<std::string, Running> all;
    return all;
  }

  static db::Engine& engine() { return *started().at(GetParam().name).engine; }

  void SetUp() override {
    Running& running = started()[GetParam().name];
    if (!running.engine) running = start(GetParam());
    if (!running.engine) GTEST_SKIP() << running.why_absent;
    database_ = engine().create_database();
    session_ = connect({});
    run("CREATE TABLE jobs (id int NOT NULL PRIMARY KEY, lane int NOT NULL, note " +
        GetParam().text_type + ")");
  }

  // As the load connects.
  std::unique_ptr<db::Session> connect(const db::SessionOptions& options) {
    db::Connected connected = database_->connect(options);
    if (connected.failure) throw std::runtime_error(connected.failure->message);
    return std::move(connected.session);
  }

  db::Result run(const std::string& sql) { return tests::run(*session_, sql); }
  std::string value_of(const std::string& sql) { return tests::value_of(*session_, sql); }

  void add_jobs(int count) {
    run(GetParam().begin);
    ASSERT_EQ(outcome_of(session_->execute_many(kInsert, numbered_rows(1, count))), "ok");
    run("COMMIT");
  }

  // What the probes count for ten calls of a search by lane.
  double work_of_search() {
    const auto total = [probes = database_->probes()] {
      double work = 0;
      for (const db::StatementCounters& one : probes->statements()) {
        if (one.sql.find("lane") != std::string::npos) work += one.work.buffers;
      }
      return work;
    };
    const double before = total();
    for (int call = 0; call < 10; ++call) {
      const db::Result found =
          session_->execute(0, "SELECT note FROM jobs WHERE lane = $1", Row{"7"}, Fetch::count);
      EXPECT_EQ(found.row_count, 10U);
    }
    session_->publish_counters();
    return total() - before;
  }

  std::unique_ptr<db::Database> database_;
  std::unique_ptr<db::Session> session_;
};

TEST_P(Contract, KeepsValuesAsTheyAre) {
  std::string large;
  while (large.size() < 40'000) large += "€𝄞a";
  int id = 0;
  for (const db::Value& note :
       Row{"it's \\ \"é\" 漢 😀 {a} ? $1;\n", std::nullopt, "", large, "007", "-12"}) {
    const std::string key = std::to_string(++id);
    ASSERT_EQ(session_->execute(3, kInsert, Row{key, "0", note}, Fetch::count).row_count, 1U);
    const db::Result read = session_->execute(0, "SELECT id, note AS said FROM jobs WHERE id = $1",
                                              Row{key}, Fetch::rows);
    EXPECT_THAT(read.columns, ElementsAre("id", "said"));
    EXPECT_TRUE(read.rows == std::vector<Row>(1, Row{key, note})) << "row " << key;
  }
}

TEST_P(Contract, TakesParametersInAnyOrderAndLeavesQuotedOnesAlone) {
  add_jobs(5);
  const std::string sql =
      "SELECT id, '$1 ?' FROM jobs -- isn't $3?\n WHERE id >= $2 AND id <= $1 AND lane >= $2 ORDER "
      "BY id";
  const auto expected = ElementsAre(Row{"2", "$1 ?"}, Row{"3", "$1 ?"});
  EXPECT_THAT(session_->execute(0, sql, Row{"3", "2"}, Fetch::rows).rows, expected);
  EXPECT_THAT(session_->run(sql, Row{"3", "2"}, Fetch::rows).rows, expected);
  EXPECT_EQ(outcome_of(session_->run(sql, Row{"3"}, Fetch::rows)), "other");
}

TEST_P(Contract, CountsRowsReturnedOrChanged) {
  add_jobs(5);
  const db::Result counted = session_->run("SELECT id FROM jobs", {}, Fetch::count);
  EXPECT_EQ(counted.row_count, 5U);
  EXPECT_THAT(counted.rows, IsEmpty());
  const std::string update = "UPDATE jobs SET lane = lane + 1 WHERE id <= $1";
  EXPECT_EQ(session_->execute(0, update, Row{"3"}, Fetch::count).row_count, 3U);
  const db::Result none = session_->execute(0, update, Row{"0"}, Fetch::count);
  EXPECT_TRUE(none.ok());
  EXPECT_EQ(none.row_count, 0U);
  EXPECT_EQ(value_of("DELETE FROM jobs WHERE id > 3; SELECT count(*) FROM jobs"), "3");
}

TEST_P(Contract, ChecksWithoutRunningAndSurvivesErrors) {
  const std::string insert = "INSERT INTO later (n) VALUES ($1)";
  EXPECT_TRUE(session_->check(insert));
  EXPECT_EQ(outcome_of(session_->execute(0, insert, Row{"1"}, Fetch::count)), "other");
  run("CREATE TABLE later (n int NOT NULL PRIMARY KEY)");
  EXPECT_FALSE(session_->check(insert));
  EXPECT_EQ(outcome_of(session_->execute(0, insert, Row{"1"}, Fetch::count)), "ok");

  const Failure repeated = session_->execute(0, insert, Row{"1"}, Fetch::count).failure.value();
  EXPECT_EQ(repeated.kind, FailureKind::other);
  EXPECT_THAT(repeated.message, testing::MatchesRegex("[^[\n][^\n]+"));
  EXPECT_EQ(outcome_of(session_->execute(0, insert, Row{"2"}, Fetch::count)), "ok");
  EXPECT_EQ(value_of("SELECT count(*) FROM later"), "2");
}

TEST_P(Contract, SendsManyRowsAtOnce) {
  add_jobs(2500);
  EXPECT_TRUE(run("SELECT id, lane, note FROM jobs ORDER BY id").rows == numbered_rows(1, 2500));
  EXPECT_FALSE(session_->execute_many(kInsert, numbered_rows(0, 8)).ok());

  std::vector<std::string> chunks{"\\N\n", "9001\t1\ta\\tb\\\\\n9002\t2\t"};
  const db::Result loaded =
      session_->bulk_load("COPY jobs (id, lane, note) FROM STDIN", [&](std::string& chunk) {
        if (chunks.empty()) return false;
        chunk = chunks.back();
        chunks.pop_back();
        return true;
      });
  EXPECT_EQ(outcome_of(loaded), "ok");
  EXPECT_THAT(tests::column_of(*session_, "SELECT note FROM jobs WHERE id > 9000 ORDER BY id"),
              ElementsAre("a\tb\\", "NULL"));
}

TEST_P(Contract, KnowsWhetherATransactionIsOpen) {
  add_jobs(2);
  EXPECT_FALSE(session_->in_transaction());
  run(GetParam().begin);
  run("DELETE FROM jobs");
  EXPECT_EQ(outcome_of(*session_, "SELECT absent FROM jobs"), "other");
  EXPECT_TRUE(session_->in_transaction());
  run("ROLLBACK");
  EXPECT_FALSE(session_->in_transaction());
  EXPECT_EQ(value_of("SELECT count(*) FROM jobs"), "2");
}

TEST_P(Contract, TimesOutAndCancelsAndStaysUsable) {
  const auto hasty = connect({.statement_timeout = 150ms});
  EXPECT_EQ(outcome_of(*hasty, GetParam().endless), "timeout");
  EXPECT_EQ(outcome_of(hasty->execute(0, GetParam().endless, {}, Fetch::count)), "timeout");
  EXPECT_FALSE(hasty->broken());
  EXPECT_TRUE(tests::eventually([&] { return outcome_of(*hasty, "SELECT 1") == "ok"; }));

  // A cancel that comes before its statement is lost, so it is repeated.
  auto endless = std::async([&] { return outcome_of(*session_, GetParam().endless); });
  while (endless.wait_for(50ms) != std::future_status::ready) session_->cancel();
  EXPECT_EQ(endless.get(), "timeout");
  EXPECT_TRUE(tests::eventually([&] { return outcome_of(*session_, "SELECT 1") == "ok"; }));
}

TEST_P(Contract, TellsALockTimeoutAndShowsWhoBlocks) {
  add_jobs(1);
  const std::string touch = std::string(kTouch) + "1";
  const auto with_lock_timeout = connect({.lock_timeout = 50ms});
  const auto hasty = connect({.statement_timeout = 100ms});
  const auto patient = connect({});
  const auto probes = database_->probes();
  run(GetParam().begin);
  run(touch);
  EXPECT_EQ(outcome_of(*with_lock_timeout, touch), "lock_timeout");
  EXPECT_EQ(outcome_of(*hasty, touch), "timeout");

  auto waiting = std::async([&] { return outcome_of(*patient, touch); });
  EXPECT_TRUE(tests::eventually([&] {
    // Some servers show locks anew only when they have not been asked for a while.
    std::this_thread::sleep_for(120ms);
    return std::ranges::any_of(probes->busy_sessions(), [](const db::BusySession& session) {
      return session.wait.kind == WaitKind::lock && session.blocking &&
             session.blocking->holder_idle;
    });
  }));
  run("COMMIT");
  EXPECT_EQ(waiting.get(), "ok");
}

TEST_P(Contract, TellsADeadlock) {
  if (!traits_of(GetParam().dialect).row_locks) return;  // one lock cannot be taken out of order
  add_jobs(2);
  const auto other = connect({});
  const auto touch = [](db::Session& session, const char* id) {
    std::string outcome = outcome_of(session, std::string(kTouch) + id);
    if (outcome != "ok") outcome_of(session, "ROLLBACK");
    return outcome;
  };
  run(GetParam().begin);
  tests::run(*other, GetParam().begin);
  touch(*session_, "1");
  touch(*other, "2");
  auto crossing = std::async([&] { return touch(*other, "1"); });
  EXPECT_THAT((std::vector{touch(*session_, "2"), crossing.get()}),
              testing::UnorderedElementsAre("ok", "deadlock"));
}

TEST_P(Contract, StaysBrokenOnceTheConnectionIsLost) {
  std::optional<loadgen::Proxy> proxy;
  if (engine().embedded()) {
    database_.reset();
  } else {
    proxy.emplace(loadgen::ProxyOptions{engine().address().host, engine().address().port});
    session_ = connect({.proxy_port = proxy->port()});
    EXPECT_EQ(value_of("SELECT count(*) FROM jobs"), "0");
    EXPECT_EQ(proxy->drop_connections(), 1U);
  }
  EXPECT_EQ(outcome_of(*session_, "SELECT 1"), "lost_connection");
  EXPECT_TRUE(session_->broken());
  EXPECT_EQ(outcome_of(*session_, "SELECT 1"), "lost_connection");
}

TEST_P(Contract, MakesCopiesThatGoTheirOwnWay) {
  add_jobs(3);
  session_.reset();
  const auto first = database_->clone();
  tests::run(*db::open_session(*first), "DELETE FROM jobs");
  const auto second = database_->clone();
  EXPECT_EQ(tests::value_of(*db::open_session(*first), "SELECT count(*) FROM jobs"), "0");
  EXPECT_EQ(tests::value_of(*db::open_session(*second), "SELECT count(*) FROM jobs"), "3");
}

TEST_P(Contract, KnowsTheColumnsWhoseValuesTheSchemaLists) {
  if (database_->probes()->catalog().dialect == Dialect::sqlserver)
    GTEST_SKIP() << "reads no CHECK";
  run("CREATE TABLE listed (held boolean, phase varchar(9) CHECK (phase IN ('new', 'done')), "
      "tenant varchar(9) CHECK (tenant <> ''), rung int, CHECK (rung IS NULL OR rung IN (1, 2)))");
  std::vector<std::string> closed;
  for (const Table& table : database_->probes()->catalog().tables) {
    for (const Column& column : table.columns) {
      if (column.closed) closed.push_back(column.name);
    }
  }
  EXPECT_THAT(closed, ElementsAre("held", "phase", "rung"));
}

TEST_P(Contract, CountsLessWorkWithAnIndexThatItCanTakeBack) {
  add_jobs(5000);
  const Catalog before = database_->probes()->catalog();
  ASSERT_EQ(before.tables.size(), 1U);
  const Table& jobs = before.tables[0];
  EXPECT_EQ(jobs.name.name, "jobs");
  EXPECT_FALSE(find_column(jobs, "lane")->nullable);
  EXPECT_TRUE(find_column(jobs, "note")->nullable);
  EXPECT_GT(jobs.after.bytes, 0);
  ASSERT_EQ(before.indexes.size(), 1U);
  EXPECT_TRUE(before.indexes[0].required);

  const double without = work_of_search();
  const ChangeSql sql =
      engine().render({CreateIndex{jobs.name, {{"lane"}}}, Analyze{jobs.name}}, before);
  for (const std::string& statement : sql.apply)
    tests::run(*db::open_session(*database_), statement);
  const double with = work_of_search();
  EXPECT_GT(with, 0);
  EXPECT_LT(with, without * 0.75);
  EXPECT_EQ(database_->probes()->catalog().indexes.size(), 2U);
  for (const std::string& statement : sql.undo)
    tests::run(*db::open_session(*database_), statement);
  EXPECT_EQ(database_->probes()->catalog().indexes.size(), 1U);
}

TEST_P(Contract, RunsTheIncludedSchemaAndKeepsItsInvariants) {
  loadgen::ClusterLoad load{.engine = std::string(engine().name()),
                            .scenario = loadgen::load_scenario("churn")};
  load.scenario.history = 500;
  load.scenario.backlog = 50;
  load.scenario.task_time = 20ms;
  load.scenario.phases = {{.name = "run", .duration = 700ms}};
  loadgen::Surroundings around{.dialect = GetParam().dialect};
  auto driver = loadgen::make_cluster_driver(std::move(load), around);
  loadgen::Workload workload(std::move(driver), std::move(around));
  const auto ignore = [](const auto&) {};
  trials::LoadRunner runner(engine(), workload, {.step = ignore, .detail = ignore, .tick = ignore},
                            {});

  const headroom::Run observed =
      runner.observe(*runner.build_store(), {.checks_invariants = true}, false);
  EXPECT_EQ(observed.server.dialect, GetParam().dialect);
  EXPECT_EQ(observed.catalog.tables.size(), 6U);
  EXPECT_EQ(observed.invariants.size(), 3U);
  EXPECT_EQ(observed.violations(), 0U);
  for (const Operation& operation : observed.operations) {
    EXPECT_EQ(count_of(operation.errors, FailureKind::other), 0U) << operation.first_error;
  }
  EXPECT_GT(observed.total_work().buffers, 0);
}

INSTANTIATE_TEST_SUITE_P(Engines, Contract, testing::ValuesIn(subjects()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace headroom::contract
