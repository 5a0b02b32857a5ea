#include <fmt/core.h>

#include "tests/cli/program.h"
#include "tests/cli/report.h"

namespace headroom::cli {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

struct KnownStore {
  std::string name;  // in tests/stores
  std::string command;
  std::string statement;  // a part of the name of the one at fault
  Words flags;
};

void PrintTo(const KnownStore& store, std::ostream* to) { *to << store.name; }

class AccountOf : public ProgramTest {
 protected:
  // With no time for trials, so that the outcome owes nothing to a fix.
  Exited judge(const KnownStore& store) {
    const std::string folder = HEADROOM_SOURCE_DIR "/tests/stores/" + store.name;
    Words words{store.command,
                "--setup",
                folder + "/setup.sql",
                "--script",
                folder + "/workload.sql",
                "--duration",
                "1s",
                "--quiet"};
    if (store.command == "tune") words = words + Words{"--budget", "1s"};
    return headroom(words + store.flags);
  }

  // Lines are wrapped wherever they are full.
  static std::string unwrapped(std::string text) {
    std::ranges::replace(text, '\n', ' ');
    return text;
  }

  // That many tables of 3,000 rows, with an index on `id` and none on `k`.
  void write_tables(int count) {
    std::string sql;
    for (int n = 0; n < count; ++n) {
      sql += fmt::format(
          "CREATE TABLE t{0} AS SELECT n AS id, n AS k, repeat('x', 60) AS pad FROM "
          "generate_series(1, 3000) n; CREATE INDEX ON t{0} (id);\n",
          n);
    }
    folder_.write("setup.sql", sql + "VACUUM ANALYZE;\n");
  }

  // A statement for each table. The first few scan theirs.
  std::string small_scans(int tables, int scans) {
    write_tables(tables);
    std::string script = "\\set v random(1, 3000)\n";
    for (int n = 0; n < tables; ++n)
      script += fmt::format("SELECT pad FROM t{} WHERE {} = :v;\n", n, n < scans ? "k" : "id");
    return script;
  }

  Exited load(const std::string& command, const std::string& script, const Words& flags = {}) {
    folder_.write("load.sql", script);
    return headroom(Words{command, "--setup", "setup.sql", "--script", "load.sql", "--quiet"} +
                    flags);
  }

  Json outcome() const { return report_in(folder_).at("outcome"); }
};

class SickStore : public AccountOf, public testing::WithParamInterface<KnownStore> {};

TEST_P(SickStore, HasItsStatementNamedWithItsCostAndCause) {
  const Exited exited = judge(GetParam());
  ASSERT_THAT(exited, exits_with(0));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("outcome"), "faults");
  EXPECT_GT(report.at("coverage").at("judged_share"), 0.9);
  EXPECT_LT(report.at("coverage").at("efficient_share"), 0.5);
  const std::string screen = unwrapped(exited.output);
  EXPECT_THAT(screen, HasSubstr(GetParam().statement));
  EXPECT_THAT(screen, ContainsRegex("takes [0-9.]+ (µs|ms|s) a call, and [0-9.]+% of"));
  const Json costliest =
      std::ranges::max(report.at("statements").get<std::vector<Json>>(), {},
                       [](const Json& one) { return one.value("time_share", 0.0); });
  EXPECT_THAT(costliest.at("assessment"), testing::AnyOf("costly", "fixable"));
  EXPECT_THAT(costliest.at("assessment_reason").get<std::string>(),
              ContainsRegex("to (return|change) "));
}

INSTANTIATE_TEST_SUITE_P(
    Account, SickStore,
    testing::ValuesIn(std::vector<KnownStore>{
        {"dedupe-by-json-containment", "tune", "FROM errand"},
        {"prune-by-three-clocks", "tune", "DELETE FROM item"},
        {"failed-jobs-in-claim-path", "tune", "FROM duty"},
        {"generic-plan-skips-partial-index", "tune", "FROM attempt"},
        {"latest-run-by-two-labels", "tune", "FROM launch", {"-M", "simple"}},
        {"many-small-scans", "tune", "25 statements"},
        {"archive-list-detoasts", "tune", "FROM shelved"},
        {"mariadb-hint-on-key-lookup", "tune", "FROM step", {"--engine", "mariadb"}},
        {"chart-joins-on-a-range", "tune", "FROM outing"},
        {"distinct-lanes-by-prefix", "stress", "runnable"},
        {"advisory-claim-materializes-backlog", "stress", "FROM chore"},
        {"window-for-last-four", "stress", "FROM build"},
        {"batch-progress-page", "stress", "FROM batch_progress"},
        {"build-console-output", "stress", "UPDATE build_console"},
        {"bulk-enqueue-call", "stress", "FROM campaign"},
        {"flow-summary-card", "stress", "FROM flow"},
        {"recurring-schedule-ticks", "stress", "pg_timezone_names"},
        {"step-dependency-edits", "stress", "step_link"},
        {"mapped-task-state-change", "stress", "INSERT INTO transition"},
        {"beat-schedule-reload", "stress", "schedule_version"},
        {"stage-hold-and-release", "stress", "UPDATE stage"},
        {"worker-progress-reports", "stress", "UPDATE chore"}}));

class TemptingStore : public AccountOf, public testing::WithParamInterface<std::string> {};

TEST_P(TemptingStore, DrawsNoWarning) {
  ASSERT_THAT(judge({GetParam(), "stress"}), exits_with(0));
  const Json report = report_in(folder_);
  for (const Json& finding : report.at("findings"))
    EXPECT_EQ(finding.at("severity"), "note") << finding.at("summary");
  EXPECT_GT(report.at("coverage").at("efficient_share"), 0.9);
}

INSTANTIATE_TEST_SUITE_P(Account, TemptingStore,
                         testing::Values("healthy-bulk-result-ack", "healthy-input-bundle-fetch",
                                         "healthy-lane-routing", "healthy-barrier-release",
                                         "healthy-artifact-cache-check", "healthy-long-poll",
                                         "healthy-wait-percentiles", "healthy-subtree-status",
                                         "healthy-usage-rollup"));

TEST_F(AccountOf, WritingTheSameRowsAgainAndAgainIsUnsure) {
  for (const char* store : {"pool-pause-sync", "render-farm-lineup", "step-context-save"}) {
    EXPECT_THAT(judge({store, "stress"}), exits_with(0, "Unsure"));
    EXPECT_EQ(outcome(), "unsure");
  }
}

// The faster the machine, the less sure it is of a fault.
TEST_F(AccountOf, ListingEveryLockForEachRowIsNeverHealthy) {
  EXPECT_THAT(judge({"running-jobs-screen", "stress"}), exits_with(0, "job_screen"));
  EXPECT_THAT(outcome(), testing::AnyOf("unsure", "faults"));
}

TEST_F(AccountOf, ASmallSumIsOfferedNoCoveringIndex) {
  EXPECT_THAT(judge({"healthy-upstream-gate", "stress"}), exits_with(0, "Healthy"));
}

TEST_F(AccountOf, HundredsOfSmallScansAddsUp) {
  EXPECT_THAT(load("tune", small_scans(300, 240), {"--transactions", "10", "--budget", "1s"}),
              exits_with(0, "240 statements"));
  EXPECT_EQ(outcome(), "faults");
}

TEST_F(AccountOf, SmallScansIsFixedInOneTrial) {
  ASSERT_THAT(load("tune", small_scans(36, 30), {"--transactions", "20", "--budget", "10min"}),
              exits_with(0, "30 verified changes"));
  EXPECT_GT(report_in(folder_).at("combined").at("gain"), 0.8);
}

TEST_F(AccountOf, ALoadThatTouchesNoTableIsUnsure) {
  write_tables(1);
  for (const char* command : {"tune", "stress"}) {
    EXPECT_THAT(load(command, "SELECT 1;", {"--transactions", "50"}),
                exits_with(0, "Unsure. The load touched no table"));
    EXPECT_EQ(outcome(), "unsure");
  }
}

TEST_F(AccountOf, AStoreWithoutRowsIsUnsureOnEveryEngine) {
  folder_.write("setup.sql", "CREATE TABLE t0 (id int PRIMARY KEY, k int);");
  for (const char* engine : {"postgres", "mariadb", "sqlite"}) {
    EXPECT_THAT(load("stress", "SELECT id FROM t0 WHERE k = 5;",
                     {"--transactions", "50", "--engine", engine}),
                exits_with(0, "have no rows"));
    EXPECT_EQ(outcome(), "unsure");
  }
}

TEST_F(AccountOf, AScanIsAFaultAndALookupHealthyOnEveryEngine) {
  folder_.write(
      "setup.sql",
      "CREATE TABLE digit (d int); INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), "
      "(6), (7), (8), (9);\n"
      "CREATE TABLE t0 (id int PRIMARY KEY, k int, pad varchar(80));\n"
      "INSERT INTO t0 SELECT n, n, '" +
          std::string(80, 'x') +
          "' FROM (SELECT a.d + 10 * b.d + 100 * c.d + "
          "1000 * e.d + 10000 * f.d AS n FROM digit a, digit b, digit c, digit e, digit f WHERE "
          "f.d < 3) s;\n");
  folder_.write("analyze.sql", "ANALYZE;");
  for (const std::string engine : {"postgres", "mariadb", "sqlite"}) {
    Words flags{"--transactions", "100", "--engine", engine};
    if (engine != "mariadb") flags = flags + Words{"--setup", "analyze.sql"};
    EXPECT_THAT(load("stress", "SELECT id FROM t0 WHERE k + id = 10;", flags), exits_with(0));
    EXPECT_EQ(outcome(), "faults") << engine;
    EXPECT_THAT(load("stress", "SELECT k FROM t0 WHERE id = 5;", flags), exits_with(0, "Healthy"));
    EXPECT_EQ(outcome(), "healthy") << engine;
  }
}

// The scan is inside a function, where only `track = all` shows it.
TEST_F(AccountOf, ASickStoreIsNeverHealthyWithoutASourceOfEvidence) {
  write_tables(1);
  folder_.write(
      "setup.sql",
      folder_.read("setup.sql") +
          "INSERT INTO t0 SELECT n, n, 'x' FROM generate_series(3001, 60000) n; VACUUM ANALYZE;\n"
          "CREATE FUNCTION find() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT "
          "id FROM t0 WHERE k = 7); END $$;\n");
  const Words brief{"--transactions", "50"};
  EXPECT_THAT(load("stress", "SET pg_stat_statements.track = 'top';\nSELECT find();", brief),
              exits_with(0, "SELECT find()"));
  EXPECT_EQ(outcome(), "faults");
  EXPECT_THAT(load("stress",
                   "SET pg_stat_statements.track = 'none';\nSELECT id FROM t0 WHERE k = 7;", brief),
              exits_with(0, "not counted"));
  EXPECT_EQ(outcome(), "unsure");
  // Too deep for the parser.
  std::string sum = "k";
  for (int n = 0; n < 2000; ++n) sum += " + 0";
  EXPECT_THAT(load("stress", "SELECT " + sum + " FROM t0 WHERE k = 7;", brief), exits_with(0));
  EXPECT_TRUE(report_in(folder_).at("statements").at(0).at("shape").is_null());
  EXPECT_EQ(outcome(), "faults");
}

TEST_F(AccountOf, ALoadThatAlwaysFailsIsUnsureInItsPartialReport) {
  write_tables(1);
  EXPECT_THAT(load("stress", "SELECT 1 / (id - id) FROM t0;", {"--transactions", "5"}),
              exits_with(3));
  EXPECT_EQ(outcome(), "unsure");
}

class AccountOfALog : public ProgramTest {
 protected:
  void log(int calls, double ms, const std::string& sql) {
    for (int call = 0; call < calls; ++call) {
      log_ +=
          fmt::format("2024-03-01 14:00:{:02}.100 UTC [7] LOG:  duration: {} ms  statement: {}\n",
                      call % 60, ms, sql);
    }
  }

  Exited digest() { return headroom({"digest", folder_.write("server.log", log_), "--quiet"}); }
  Json outcome() const { return report_in(folder_).at("outcome"); }

  std::string log_;
};

TEST_F(AccountOfALog, IsHealthyOnlyWhereItsStatementsAreTooQuickToDoMuch) {
  log(300, 0.1, "SELECT * FROM job WHERE id = 1");
  log(300, 3.1, "UPDATE job SET state = 'done' WHERE id = 1");
  log(300, 3, "INSERT INTO job VALUES (1)");
  EXPECT_THAT(digest(), exits_with(0, "Healthy"));
  EXPECT_EQ(outcome(), "healthy");
  log(300, 4, "SELECT * FROM job WHERE owner = 1");
  EXPECT_THAT(digest(), exits_with(0, "a log cannot tell"));
  EXPECT_EQ(outcome(), "unsure");
}

TEST_F(AccountOfALog, PutsTheSlowStatementFirst) {
  log(3000, 0.3, "SELECT * FROM job WHERE id = 1");
  log(2, 1300, "SELECT * FROM job ORDER BY began DESC LIMIT 50");
  log(9, 120, "DELETE FROM job WHERE began < 5");
  const Exited exited = digest();
  EXPECT_THAT(exited.output,
              ContainsRegex("log\n'SELECT . FROM job ORDER BY began DESC LIMIT .1' takes 1.3 s"));
  EXPECT_EQ(outcome(), "faults");
  const Json finding = report_in(folder_).at("findings").at(0);
  EXPECT_EQ(finding.at("rule"), "costly-statement");
  EXPECT_THAT(finding.at("summary").get<std::string>(), HasSubstr("ORDER BY began"));
}

TEST_F(AccountOfALog, LeavesOutWhatInspectAsked) {
  log(300, 0.1, "SELECT * FROM job WHERE id = 1");
  log(300, 4, "SELECT /* headroom */ pid FROM pg_stat_activity");
  EXPECT_THAT(digest(), exits_with(0, "Healthy"));
}

TEST_F(AccountOfALog, IsUnsureWithoutDurations) {
  log_ = "2024-03-01 14:00:00.100 UTC [7] LOG:  statement: SELECT * FROM job\n";
  EXPECT_THAT(digest(), exits_with(0, "no durations"));
  EXPECT_EQ(outcome(), "unsure");
}

TEST_F(AccountOfALog, PutsARealAirflowsTaskListFirst) {
  const std::string path = HEADROOM_SOURCE_DIR "/../shared/airflow/postgresql.log.gz";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  const Exited exited = headroom({"digest", path, "--quiet"});
  EXPECT_THAT(exited.output, Not(HasSubstr("Healthy")));
  const Json finding = report_in(folder_).at("findings").at(0);
  EXPECT_EQ(finding.at("severity"), "warning");
  EXPECT_THAT(finding.at("summary").get<std::string>(),
              ContainsRegex("FROM task_instance.*ORDER BY start_date DESC.*1.31 s.*51%"));
}

}  // namespace
}  // namespace headroom::cli
