#include <fstream>
#include <thread>

#include <fmt/core.h>

#include "engines/postgres/live/store.h"
#include "engines/postgres/probes/queries.h"
#include "engines/postgres/server/private_server.h"
#include "engines/postgres/session.h"
#include "tests/cli/production.h"
#include "tests/cli/report.h"
#include "tests/support/eventually.h"
#include "tests/support/sql.h"

// `inspect` on PostgreSQL.
namespace headroom::cli {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using tests::eventually;

constexpr const char* kByOwner = "SELECT id FROM task WHERE owner = 'private-payload'";
constexpr const char* kByKey = "SELECT owner FROM task WHERE id = 7";

Words rules_in(const Json& list) {
  Words rules;
  for (const Json& item : list) rules.push_back(item.at("rule"));
  return rules;
}

Words ruled_out_in(const Json& report) { return rules_in(report.at("inspection").at("ruled_out")); }

class Inspect : public WithAMonitor {
 protected:
  Inspect() {
    run("CREATE TABLE task (id serial PRIMARY KEY, owner text);"
        "INSERT INTO task (owner) SELECT md5(n::text) FROM generate_series(1, 40000) n");
    run("VACUUM ANALYZE task");
  }

  Words inspect_as(const std::string& login) const { return {"inspect", url_for(login)}; }

  Json inspection(const Words& flags = {}, const std::string& login = "monitor") {
    EXPECT_THAT(headroom(inspect_as(login) + Words{"--duration", "2s"} + flags), exits_with(0));
    return report_in(folder_);
  }

  static void expect_unsure(const Json& report, const std::string& reason) {
    EXPECT_EQ(report.at("outcome"), "unsure");
    EXPECT_EQ(report.at("inspection").at("outcome"), "unsure");
    EXPECT_THAT(report.at("inspection").at("verdict").get<std::string>(), HasSubstr(reason));
    EXPECT_THAT(ruled_out_in(report), Not(Contains("missing-index")));
  }

  void expect_not_ruled_out(const Json& report) const {
    EXPECT_THAT(report.at("outcome"), AnyOf("faults", "unsure")) << folder_.read("output");
    EXPECT_THAT(report.at("inspection").at("outcome"), AnyOf("faults", "unsure"));
    EXPECT_THAT(ruled_out_in(report), Not(Contains("missing-index")));
    EXPECT_FALSE(has_printed("not the problem"));
  }

  // Once every other session has ended, and so has handed in its counts.
  int pages_touched() const {
    const auto watcher = session();
    eventually([&] {
      return tests::value_of(*watcher,
                             "SELECT count(*) FROM pg_stat_activity "
                             "WHERE backend_type = 'client backend'") == "1";
    });
    return std::stoi(
        tests::value_of(*watcher,
                        "SELECT sum(heap_blks_hit + heap_blks_read + idx_blks_hit + idx_blks_read) "
                        "FROM pg_statio_user_tables"));
  }
};

TEST_F(Inspect, ChecksAnIndexWithThePlannerWhereHypopgIsThere) {
  const auto evidence = [&] {
    const std::jthread load = keep_sending(kByOwner);
    return item_with(inspection().at("findings"), "rule", "missing-index").at("evidence").dump();
  };
  EXPECT_THAT(evidence(),
              HasSubstr("not checked with the planner: that needs the extension hypopg"));
  if (value_of("SELECT count(*) FROM pg_available_extensions WHERE name = 'hypopg'") == "0")
    GTEST_SKIP() << "no HypoPG";
  run("CREATE EXTENSION hypopg");
  EXPECT_THAT(evidence(), HasSubstr("The planner would use the index"));
  EXPECT_THAT(files_with("private-payload"), IsEmpty());
}

TEST_F(Inspect, NamesAnIndexThatTheServerUsesAndSeesTheFaultClear) {
  const std::jthread load = keep_sending(kByOwner);
  const Json before = inspection();
  EXPECT_EQ(before.at("inspection").at("outcome"), "faults");
  const Json finding = before.at("findings").at(0);
  ASSERT_EQ(finding.at("rule"), "missing-index");
  EXPECT_EQ(finding.at("status"), "predicted");
  EXPECT_NE(finding.at("basis"), "");

  const std::string explain = std::string("EXPLAIN ") + kByOwner;
  ASSERT_THAT(value_of(explain), HasSubstr("Seq Scan")) << "it must not apply its own advice";
  run(finding.at("apply"));
  EXPECT_THAT(value_of(explain), HasSubstr("Index"));

  const Json after = inspection({"--since", "headroom-report"}).at("inspection");
  EXPECT_EQ(item_with(after.at("follow_ups"), "rule", "missing-index").at("state"), "cleared");
  run(finding.at("undo"));
  EXPECT_THAT(value_of(explain), HasSubstr("Seq Scan"));
}

TEST_F(Inspect, TakesAnInvalidIndexForAFaultOnlyOnceItsBuildHasEnded) {
  const auto writer = postgres::connect(server_.conninfo(), {}).session;
  tests::run(*writer, "BEGIN; LOCK task IN ROW EXCLUSIVE MODE");
  const auto builder = postgres::connect(server_.conninfo(), {}).session;
  std::jthread build(
      [&] { builder->run("CREATE INDEX CONCURRENTLY ON task (owner)", {}, db::Fetch::count); });
  ASSERT_TRUE(tests::eventually(
      [&] { return value_of("SELECT count(*) FROM pg_index WHERE NOT indisvalid") == "1"; }));
  EXPECT_THAT(rules_in(inspection().at("findings")), testing::Not(Contains("invalid-index")));
  builder->cancel();
  build.join();
  EXPECT_THAT(rules_in(inspection().at("findings")), Contains("invalid-index"));
}

TEST_F(Inspect, ShowsLiteralsOnlyWhenAskedAndNeverItsPassword) {
  const std::jthread load = keep_sending(kByOwner);
  inspection();
  EXPECT_THAT(files_with("FROM task WHERE owner"), Contains("report.json"));
  EXPECT_THAT(files_with("private-payload"), IsEmpty());
  EXPECT_THAT(files_with(kPassword), IsEmpty());

  inspection({"--show-literals"});
  EXPECT_THAT(files_with("private-payload"), Contains("report.json"));
  EXPECT_THAT(files_with(kPassword), IsEmpty());
}

TEST_F(Inspect, SendsOnlyReadOnlyQueriesWithLimits) {
  run("ALTER ROLE monitor SET log_statement = 'all'");
  const std::string next_id = "SELECT pg_snapshot_xmax(pg_current_snapshot())";
  const std::string id = value_of(next_id);
  inspection();
  EXPECT_EQ(value_of(next_id), id) << "a write takes a transaction id";

  std::ifstream log(value_of("SHOW data_directory") + "/../log");
  int queries = 0;
  for (std::string line; std::getline(log, line);) {
    EXPECT_THAT(line, Not(ContainsRegex("EXPLAIN|pg_stat[a-z_]*reset|LOG:  execute")));
    if (line.find("LOG:  statement:") == std::string::npos) continue;
    EXPECT_THAT(line, ContainsRegex("statement: SET TRANSACTION READ ONLY.*statement_timeout.*"
                                    "lock_timeout.*; (SELECT|WITH) "));
    ++queries;
  }
  EXPECT_GT(queries, 10);
}

TEST_F(Inspect, ReadsNoMorePagesThanItsCapAndSaysWhatThatLeftOut) {
  run("CREATE INDEX ON task (owner)");
  int before = pages_touched();
  const Json capped = inspection({"--max-pages", "150"});
  EXPECT_LE(pages_touched() - before, 150);
  EXPECT_THAT(rules_in(capped.at("not_checked")), Contains("sparse-index"));
  EXPECT_THAT(rules_in(capped.at("inspection").at("ruled_out")), Not(Contains("sparse-index")));

  before = pages_touched();
  const Json whole = inspection();
  EXPECT_GT(pages_touched() - before, 150);
  EXPECT_THAT(rules_in(whole.at("inspection").at("ruled_out")), Contains("sparse-index"));
}

TEST_F(Inspect, ClearsAHealthyStoreOnlyForALoginThatCanSeeIt) {
  const Json idle = inspection();
  EXPECT_EQ(idle.at("inspection").at("outcome"), "idle");
  EXPECT_EQ(idle.at("outcome"), "unsure");
  EXPECT_FALSE(has_printed("not the problem"));

  const std::jthread load = keep_sending(kByKey);
  // The server counts the parts of this one, and shows the whole.
  const std::jthread writer =
      keep_sending("BEGIN; UPDATE task SET owner = 'a' WHERE id = 9; SELECT 1; COMMIT");
  const Json seen = inspection();
  EXPECT_EQ(seen.at("outcome"), "healthy") << folder_.read("output");
  EXPECT_THAT(seen.at("inspection").at("outcome"), AnyOf("healthy", "busy"));
  EXPECT_THAT(ruled_out_in(seen), Contains("missing-index"));

  const Json blind = inspection({}, "bare");
  EXPECT_EQ(blind.at("inspection").at("outcome"), "unsure");
  EXPECT_THAT(rules_in(blind.at("inspection").at("ruled_out")),
              AllOf(Not(Contains("missing-index")), Not(Contains("lock-contention"))));
  EXPECT_THAT(blind.at("not_checked").dump(), HasSubstr("GRANT pg_monitor TO bare"));
}

TEST_F(Inspect, GoesAroundALockedTableAndNamesTheHolderFirst) {
  auto holder = session();
  const std::string process = tests::value_of(*holder, "SELECT pg_backend_pid()");
  tests::run(*holder, "BEGIN; LOCK task");
  const std::jthread load = keep_sending(kByKey);
  const auto released_first = std::move(holder);
  const Json finding = inspection().at("findings").at(0);
  EXPECT_EQ(finding.at("rule"), "lock-contention");
  EXPECT_THAT(finding.at("subject").get<std::string>(), HasSubstr("session " + process));
  EXPECT_THAT(finding.at("snippets").dump(), HasSubstr("pg_terminate_backend"));
}

TEST_F(Inspect, WatchesUntilCtrlCWithTheUsersProfile) {
  folder_.write("tasker.toml", "name = 'Tasker'\ntables = ['task.owner']\n");
  start(inspect_as("monitor") + Words{"--watch", "--refresh", "1s", "--profile", "tasker.toml"});
  ASSERT_TRUE(eventually([&] { return folder_.has("headroom-report/report.json"); }));
  EXPECT_EQ(report_in(folder_).at("inspection").at("refresh_seconds"), 1);

  EXPECT_THAT(stop_with(SIGINT), exits_with(0, "Tasker"));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("live").at("scheduler").at("name"), "Tasker");
  EXPECT_EQ(report.at("scheduler").at("name"), "Tasker");
  EXPECT_EQ(report.at("inspection").at("refresh_seconds"), nullptr);
}

TEST_F(Inspect, NeverClearsASickStoreWithoutTheGrantOrTheExtension) {
  const std::jthread load = keep_sending(kByOwner);
  const std::jthread cheap = keep_sending(kByKey);
  expect_not_ruled_out(inspection({}, "bare"));
  run("DROP EXTENSION pg_stat_statements");
  expect_not_ruled_out(inspection());
}

TEST_F(Inspect, NeverClearsASickStoreThatTracksNoStatements) {
  run("ALTER DATABASE postgres SET pg_stat_statements.track = 'none'");
  const std::jthread load = keep_sending(kByOwner);
  expect_not_ruled_out(inspection());
}

TEST_F(Inspect, LeavesUnjudgedWhatOnlyItsSamplesShow) {
  const std::jthread cheap = keep_sending(kByKey);
  run("ALTER ROLE CURRENT_USER SET pg_stat_statements.track = 'none'");
  const std::jthread load = keep_sending(kByOwner);
  const Json report = inspection();
  expect_not_ruled_out(report);
  EXPECT_LT(report.at("coverage").at("judged_share"), 0.9);
  EXPECT_THAT(files_with("private-payload"), IsEmpty());
}

TEST_F(Inspect, FindsAFaultInAFunctionThatIsCountedOnlyAsAWhole) {
  run("ALTER DATABASE postgres SET pg_stat_statements.track = 'top';"
      "CREATE FUNCTION find(who text) RETURNS void LANGUAGE plpgsql AS "
      "$$ BEGIN EXECUTE 'SELECT id FROM task WHERE owner = $1' USING who; END $$");
  const std::jthread load = keep_sending("SELECT find('a')");
  const Json report = inspection();
  expect_not_ruled_out(report);
  EXPECT_EQ(report.at("outcome"), "faults");
  EXPECT_TRUE(has_printed("find("));
}

TEST_F(Inspect, JudgesTheCostOfWhatItCannotParse) {
  run("ALTER DATABASE postgres SET pg_stat_statements.track = 'top'");
  const std::jthread load = keep_sending("DO $$ BEGIN PERFORM FROM task WHERE owner = 'a'; END $$");
  const Json report = inspection();
  expect_not_ruled_out(report);
  EXPECT_EQ(report.at("findings").at(0).at("rule"), "costly-statement");
}

TEST_F(Inspect, IsUnsureWhereStatementsAreEvicted) {
  const std::jthread cheap = keep_sending(kByKey);
  // Each list of other constants is another statement to every version of the server.
  const std::jthread flood([client = session()](const std::stop_token& stop) {
    for (unsigned n = 1; !stop.stop_requested();) {
      std::string sql;
      for (int statements = 0; statements < 500; ++statements, ++n) {
        sql += "SELECT 1";
        for (unsigned bits = n; bits > 0; bits /= 2) sql += bits % 2 == 0 ? ",1" : ",true";
        sql += ";";
      }
      client->run(sql, {}, db::Fetch::count);
    }
  });
  ASSERT_TRUE(
      eventually([&] { return value_of("SELECT dealloc FROM pg_stat_statements_info") != "0"; }));
  expect_unsure(inspection(), "pg_stat_statements.max");
}

TEST_F(Inspect, DoesNotRuleOutAnIndexForWantOfACandidate) {
  run("CREATE TABLE job AS SELECT jsonb_build_object('k', md5(n::text)) AS args "
      "FROM generate_series(1, 40000) n; ANALYZE job");
  const std::jthread load = keep_sending("SELECT 1 FROM job WHERE random() < 0");
  const Json report = inspection();
  expect_not_ruled_out(report);
  EXPECT_EQ(report.at("findings").at(0).at("rule"), "costly-statement");
  EXPECT_THAT(rules_in(report.at("not_checked")), Contains("missing-index"));
  EXPECT_THAT(ruled_out_in(report), Contains("invalid-index"));
}

TEST_F(Inspect, NamesAnOldTransactionInAnotherDatabase) {
  run("CREATE DATABASE other");
  postgres::Conninfo elsewhere = login_;
  elsewhere["dbname"] = "other";
  const auto holder = postgres::connect(elsewhere, {}).session;
  const std::string process = tests::value_of(*holder, "SELECT pg_backend_pid()");
  tests::run(*holder, "BEGIN; CREATE TABLE kept ()");
  run("UPDATE task SET owner = 'a'");
  const std::jthread load = keep_sending("UPDATE task SET owner = 'b' WHERE id < 20");
  const Json report = inspection();
  const Json finding = item_with(report.at("findings"), "rule", "old-snapshot");
  EXPECT_EQ(finding.at("severity"), "warning");
  EXPECT_THAT(finding.at("summary").get<std::string>(), HasSubstr("in the database other"));
  EXPECT_THAT(finding.at("snippets").dump(), HasSubstr("pg_terminate_backend(" + process));
}

TEST_F(Inspect, DoesNotCountTwiceTheRowsOfARestore) {
  run("CREATE TABLE restored (n int); INSERT INTO restored SELECT generate_series(1, 5000);"
      "ANALYZE restored");
  ASSERT_TRUE(eventually([&] {
    return value_of("SELECT n_tup_ins FROM pg_stat_user_tables WHERE relname = 'restored'") ==
           "5000";
  }));
  inspection();
  EXPECT_THAT(folder_.read("headroom-report/report.md"), ContainsRegex("restored [^\n]*5,000"));
}

TEST_F(Inspect, TheProbeOfTablesWorksInProportionToTheirPartitions) {
  std::string sql = postgres::query("tables");
  sql.replace(sql.find("@pgstattuple@"), std::strlen("@pgstattuple@"), "public");
  run("CREATE TABLE part (n int) PARTITION BY LIST (n)");
  const auto buffers_with = [&](int first, int last) {
    for (int n = first; n <= last; ++n)
      run(fmt::format("CREATE TABLE part{0} PARTITION OF part FOR VALUES IN ({0})", n));
    const auto client = session();
    const db::Row none{"null"};
    client->run(sql, none, db::Fetch::count);  // fills the caches
    const db::Result plan =
        client->run("EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) " + sql, none, db::Fetch::rows);
    return Json::parse(*plan.rows.at(0).at(0)).at(0).at("Plan").at("Shared Hit Blocks").get<int>();
  };
  const int few = buffers_with(1, 50);
  EXPECT_LT(buffers_with(51, 400), 9 * few);
}

TEST_F(Inspect, CountsFromACrashAndNotFromBeforeIt) {
  std::this_thread::sleep_for(std::chrono::seconds(2));
  const auto crashed = Clock::now();
  kill(std::stoi(value_of("SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")),
       SIGKILL);
  ASSERT_TRUE(eventually([&] {
    const auto client = session();
    return client && client->run(
                               "SELECT FROM pg_stat_activity WHERE backend_type = 'walwriter' "
                               "AND backend_start > pg_postmaster_start_time() + '2s'",
                               {}, db::Fetch::count)
                             .row_count == 1;
  }));
  const double seconds = *postgres::inspect_store(login_)->facts().counters_seconds;
  EXPECT_LE(seconds, to_seconds(Clock::now() - crashed));
}

TEST_F(Inspect, EndsOnSigtermThoughItsBackendIsFrozen) {
  start(inspect_as("monitor") + Words{"--duration", "10min"});
  ASSERT_TRUE(eventually([&] { return has_printed("Watching the store"); }));
  const pid_t backend =
      std::stoi(value_of("SELECT max(pid) FROM pg_stat_activity WHERE usename = 'monitor'"));
  kill(backend, SIGSTOP);
  const Exited exited = stop_with(SIGTERM);
  kill(backend, SIGCONT);
  EXPECT_THAT(exited, exits_with(3));
  EXPECT_THAT(folder_.read("headroom-report/report.json"), HasSubstr("it is frozen"));
}

TEST_F(Inspect, ReadsAStoreWhoseStatementsAreNotUtf8) {
  run("CREATE DATABASE old ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0");
  login_["dbname"] = "old";
  login_["client_encoding"] = "SQL_ASCII";
  run("CREATE EXTENSION IF NOT EXISTS pg_stat_statements; CREATE TABLE city (name text)");
  const auto load = keep_sending(
      "SELECT pg_sleep(0.05), 'K\xf6ln' AS \"gr\xfcn\" FROM "
      "(SELECT count(*) FROM city) counted");
  Words command = inspect_as("monitor");
  command[1].replace(command[1].rfind('/'), std::string::npos, "/old");
  EXPECT_THAT(headroom(command + Words{"--duration", "2s"}), exits_with(0));
  EXPECT_THAT(report_in(folder_).at("statements").dump(), HasSubstr("FROM city"));
}

TEST_F(Inspect, WatchesOnThroughAnOutageAndARestart) {
  const auto verdict_has = [&](const std::string& words) {
    return eventually([&] {
      return folder_.has("headroom-report/report.json") &&
             report_in(folder_).at("inspection").at("verdict").get<std::string>().find(words) !=
                 std::string::npos;
    });
  };
  start(inspect_as("monitor") + Words{"--watch", "--refresh", "1s"});
  ASSERT_TRUE(verdict_has("is idle"));

  run("ALTER ROLE monitor NOLOGIN");
  run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'monitor'");
  ASSERT_TRUE(verdict_has("has not answered"));
  EXPECT_THAT(ruled_out_in(report_in(folder_)), IsEmpty());
  run("ALTER ROLE monitor LOGIN");
  ASSERT_TRUE(verdict_has("did not answer"));

  server_.restart();
  ASSERT_TRUE(verdict_has("restarted"));
  EXPECT_THAT(stop_with(SIGINT), exits_with(0, "The server restarted"));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("outcome"), "faults");
  EXPECT_EQ(report.at("findings").at(0).at("rule"), "server-errors");
  EXPECT_THAT(files_with(kPassword), IsEmpty());
}

}  // namespace
}  // namespace headroom::cli
