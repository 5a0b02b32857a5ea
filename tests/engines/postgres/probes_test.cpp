#include <future>

#include "tests/engines/postgres/server.h"
#include "tests/support/eventually.h"

namespace headroom::postgres {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class ProbesTest : public OnAServer {
 protected:
  // 10,000 jobs, analysed, of which three in four were then deleted.
  void make_thinned_table() {
    run("CREATE TABLE jobs (id serial PRIMARY KEY, lane int NOT NULL, note json)"
        "  WITH (fillfactor = 80);"
        "INSERT INTO jobs (lane) SELECT n % 5 FROM generate_series(1, 10000) n");
    session_->publish_counters();
    run("ANALYZE jobs");
    run("DELETE FROM jobs WHERE id % 4 > 0");
    session_->publish_counters();
  }
};

Table jobs_in(db::Database& database) { return database.probes()->catalog().tables.at(0); }

TEST_F(ProbesTest, SeeThroughDomainsToWhatClosesAColumn) {
  run("CREATE TYPE stage AS ENUM ('a'); CREATE DOMAIN staged AS stage;"
      "CREATE DOMAIN phase AS text CHECK (VALUE IN ('a', 'b')); CREATE DOMAIN deep AS phase;"
      "CREATE DOMAIN label AS text CHECK (VALUE <> '');"
      "CREATE TABLE jobs (a stage, b staged, c deep, d label, e stage[], f text);"
      "ALTER TABLE jobs ADD CHECK (f IN ('a')) NOT VALID");
  std::string closed;
  for (const Column& column : jobs_in(*database_).columns)
    closed += column.closed ? column.name : "";
  EXPECT_EQ(closed, "abc");
}

TEST_F(ProbesTest, ReadTablesAndIndexesAsTheServerHasThem) {
  make_thinned_table();
  run("VACUUM jobs");
  run("CREATE TABLE tasks (job int REFERENCES jobs ON DELETE CASCADE);"
      "CREATE INDEX by_hash ON tasks USING hash (job) WHERE job > 0");
  const Catalog catalog = database_->probes()->catalog();

  const Table& jobs = catalog.tables.at(0);
  EXPECT_EQ(jobs.name, (Relation{"public", "jobs"}));
  EXPECT_EQ(jobs.fill_factor, 80);
  EXPECT_EQ(jobs.after.rows, 2500);
  EXPECT_EQ(jobs.activity.deletes, 7500);
  EXPECT_EQ(jobs.columns.at(0).last_key, 10000);
  EXPECT_EQ(jobs.columns.at(0).largest_key, 2147483647);
  EXPECT_EQ(jobs.columns.at(1).distinct_values, 5);
  EXPECT_FALSE(jobs.columns.at(2).sortable);

  const Index& key = *catalog.indexes_on(jobs.name).at(0);
  const std::string schema =
      value_of("SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pgstattuple'");
  const double density =
      std::stod(value_of("SELECT avg_leaf_density FROM " + schema + ".pgstatindex('jobs_pkey')"));
  EXPECT_LT(density, 30);
  EXPECT_NEAR(key.after.density.value(), density / 100, 1e-9);
  EXPECT_EQ(key.after.bytes, std::stod(value_of("SELECT pg_relation_size('jobs_pkey')")));
  EXPECT_TRUE(key.unique && key.required && key.valid);

  const Index& hash = *catalog.indexes_on({"public", "tasks"}).at(0);
  EXPECT_EQ(hash.predicate, "(job > 0)");
  EXPECT_FALSE(hash.after.density || hash.required);
  EXPECT_EQ(catalog.foreign_keys.at(0).on_delete, "cascade");
  EXPECT_THAT(catalog.foreign_keys.at(0).parent_columns, ElementsAre("id"));
}

TEST_F(ProbesTest, ACloneKeepsDeadRowsAndSettingsAndGoesItsOwnWay) {
  make_thinned_table();
  run("ALTER DATABASE " + value_of("SELECT current_database()") + " SET lock_timeout = '7s'");
  session_.reset();
  const auto copy = database_->clone();
  const Table copied = jobs_in(*copy);
  EXPECT_EQ(copied.after.dead_rows, 7500);
  EXPECT_EQ(copied.rows_changed_since_analyze, 7500);
  EXPECT_EQ(copied.columns.at(1).distinct_values, 5);
  EXPECT_EQ(copy->probes()->default_timeouts().lock_timeout, 7s);

  const auto load = db::open_session(*copy);
  tests::run(*load, "DELETE FROM jobs");
  load->publish_counters();
  copy->probes()->run_due_maintenance();
  EXPECT_EQ(jobs_in(*copy).after.dead_rows, 0);
  EXPECT_EQ(jobs_in(*database_->clone()).after.dead_rows, 7500);
  EXPECT_EQ(
      tests::value_of(*load, "SELECT count(*) FROM pg_database WHERE datname LIKE 'headroom%'"),
      "2")
      << "the second clone was dropped";
}

TEST_F(ProbesTest, CountTheLoadsStatementsAndNotTheirOwn) {
  make_thinned_table();
  run("CREATE FUNCTION touch() RETURNS void LANGUAGE plpgsql"
      "  AS 'BEGIN UPDATE jobs SET lane = 9 WHERE id = 4; END'");
  session_.reset();
  const auto copy = database_->clone();
  const auto probes = copy->probes();
  const auto load = db::open_session(*copy);
  for (int call = 0; call < 3; ++call) tests::run(*load, "SELECT touch()");
  load->publish_counters();
  probes->catalog();
  probes->busy_sessions();

  std::vector<db::StatementCounters> counted = probes->statements();
  std::ranges::sort(counted, {}, &db::StatementCounters::nested);
  std::vector<std::string> texts;
  for (const db::StatementCounters& one : counted) {
    texts.push_back(one.sql);
    EXPECT_EQ(one.calls, 3U) << one.sql;
    EXPECT_GT(one.work.buffers, 0) << one.sql;
    EXPECT_GT(one.work.wal_bytes, 0) << one.sql;
  }
  EXPECT_THAT(texts, ElementsAre("SELECT touch()", HasSubstr("UPDATE jobs")));
}

TEST_F(ProbesTest, ExplainWithoutChangingAnything) {
  make_thinned_table();
  const auto probes = database_->probes();
  std::string why_not;
  const PlanNode plan =
      probes->explain("DELETE FROM jobs WHERE lane = $1", db::Row{"0"}, 60s, why_not).value();
  const PlanNode& scan = plan.children.at(0);
  EXPECT_EQ(scan.operation, "Seq Scan");
  EXPECT_EQ(scan.table, (Relation{"public", "jobs"}));
  EXPECT_EQ(scan.rows, 500);
  EXPECT_EQ(scan.rows_removed, 2000);
  EXPECT_EQ(value_of("SELECT count(*) FROM jobs"), "2500");

  EXPECT_FALSE(probes->explain("SELECT pg_sleep(60)", {}, 200ms, why_not));
  EXPECT_THAT(why_not, HasSubstr("more than 200 ms"));
  EXPECT_GE(probes->flush_ms(), 0);
  EXPECT_EQ(probes->catalog().tables.size(), 1U);
  EXPECT_TRUE(probes->server().durable);
}

TEST_F(ProbesTest, SeeWhoBlocksWhom) {
  const auto probes = database_->probes();
  const auto waiter = db::open_session(*database_);
  run("CREATE TABLE t AS SELECT 1 AS n");
  run("BEGIN");
  run("UPDATE t SET n = 2");
  auto waiting = std::async([&] { tests::run(*waiter, "DELETE FROM t"); });
  std::optional<db::BusySession> blocked;
  tests::eventually([&] {
    for (const db::BusySession& session : probes->busy_sessions()) {
      if (session.blocking) blocked = session;
    }
    return blocked.has_value();
  });
  run("COMMIT");
  waiting.get();

  ASSERT_TRUE(blocked);
  EXPECT_EQ(blocked->wait.kind, WaitKind::lock);
  EXPECT_EQ(blocked->blocking->waiter_sql, "DELETE FROM t");
  EXPECT_EQ(blocked->blocking->holder_sql, "UPDATE t SET n = 2");
  EXPECT_TRUE(blocked->blocking->holder_idle);
  EXPECT_TRUE(probes->busy_sessions().empty());
}

}  // namespace
}  // namespace headroom::postgres
