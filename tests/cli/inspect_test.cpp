#include <fstream>
#include <thread>

#include <fmt/core.h>

#include "engines/postgres/private_server.h"
#include "engines/postgres/session.h"
#include "tests/cli/program.h"
#include "tests/cli/report.h"
#include "tests/support/eventually.h"
#include "tests/support/sql.h"

// `inspect` on PostgreSQL. A server that the test starts stands in for the one in production.
namespace headroom::cli {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using tests::eventually;

constexpr const char* kPassword = "swordfish";
constexpr const char* kByOwner = "SELECT id FROM task WHERE owner = 'private-payload'";
constexpr const char* kByKey = "SELECT owner FROM task WHERE id = 7";

Words rules_in(const Json& list) {
  Words rules;
  for (const Json& item : list) rules.push_back(item.at("rule"));
  return rules;
}

class Inspect : public ProgramTest {
 protected:
  Inspect() {
    run(fmt::format(
        "CREATE EXTENSION IF NOT EXISTS pg_stat_statements; CREATE EXTENSION pgstattuple;"
        "CREATE ROLE monitor LOGIN PASSWORD '{0}' IN ROLE pg_monitor, pg_read_all_data;"
        "CREATE ROLE bare LOGIN PASSWORD '{0}';"
        "CREATE TABLE task (id serial PRIMARY KEY, owner text);"
        "INSERT INTO task (owner) SELECT md5(n::text) FROM generate_series(1, 40000) n",
        kPassword));
    // A private server admits only its own login.
    run(fmt::format(
        "COPY (SELECT 'host all all 127.0.0.1/32 scram-sha-256') TO '{}'; SELECT pg_reload_conf()",
        value_of("SHOW hba_file")));
    run("VACUUM ANALYZE task");
  }

  std::unique_ptr<db::Session> session() const { return postgres::connect(login_, {}).session; }
  // In a session of its own, since a session's counts reach the server's views as it ends.
  void run(const std::string& sql) const { tests::run(*session(), sql); }
  std::string value_of(const std::string& sql) const { return tests::value_of(*session(), sql); }

  // Sends it again and again, until the result is dropped.
  std::jthread keep_sending(const char* sql) const {
    return std::jthread([sql, client = session()](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        client->run(sql, {}, db::Fetch::count);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      }
    });
  }

  Words inspect_as(const std::string& login) const {
    return {"inspect", fmt::format("postgresql://{}:{}@127.0.0.1:{}/postgres", login, kPassword,
                                   login_.at("port"))};
  }

  Json inspection(const Words& flags = {}, const std::string& login = "monitor") {
    EXPECT_THAT(headroom(inspect_as(login) + Words{"--duration", "2s"} + flags), exits_with(0));
    return report_in(folder_);
  }

  // Its terminal's text too.
  Words files_with(const std::string& words) const {
    Words names;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder_.path())) {
      if (file.is_regular_file() && folder_.read(file).find(words) != std::string::npos)
        names.push_back(file.path().filename());
    }
    return names;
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

  postgres::PrivateServer server_{{}, {}};
  postgres::Conninfo login_ = server_.conninfo();
};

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
  EXPECT_EQ(inspection().at("inspection").at("outcome"), "idle");

  const std::jthread load = keep_sending(kByKey);
  const Json seen = inspection().at("inspection");
  EXPECT_EQ(seen.at("outcome"), "healthy") << folder_.read("output");
  EXPECT_THAT(rules_in(seen.at("ruled_out")), Contains("missing-index"));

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
  EXPECT_EQ(report.at("inspection").at("refresh_seconds"), nullptr);
}

}  // namespace
}  // namespace headroom::cli
