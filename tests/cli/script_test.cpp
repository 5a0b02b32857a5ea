#include "tests/cli/program.h"
#include "tests/cli/report.h"

namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

// The user's own store: a table of letters with no index on their recipient.
class Scripts : public ProgramTest {
 protected:
  Scripts() {
    folder_.write("setup.sql",
                  "CREATE TABLE letter (id int PRIMARY KEY, recipient int, body text);\n"
                  "INSERT INTO letter SELECT n, n / 3, repeat(md5(n::text), 3)\n"
                  "  FROM generate_series(1, 30000) n;\n"
                  "VACUUM ANALYZE letter;\n");
    folder_.write("fetch.sql",
                  "\\set who random(1, 9000)\n"
                  "SELECT * FROM letter WHERE recipient = :who AND body <> 'confidential';\n");
  }

  Exited load(const std::string& command, const std::string& script, const Words& flags) {
    return headroom(Words{command, "--setup", "setup.sql", "--script", script} + flags);
  }
};

TEST_F(Scripts, TuneVerifiesAMissingIndexAndItsFilesRun) {
  ASSERT_THAT(load("tune", "fetch.sql", {"--transactions", "200"}), exits_with(0, "recipient"));
  const Json finding = item_with(report_in(folder_).at("findings"), "rule", "missing-index");
  EXPECT_EQ(finding.at("status"), "verified");
  EXPECT_EQ(finding.at("severity"), "warning");
  EXPECT_GE(finding.at("pairs").size(), 3U);
  EXPECT_GT(finding.at("before"), 10 * finding.at("after").get<double>());
  const std::string apply = finding.at("apply");
  const std::string undo = finding.at("undo");
  EXPECT_THAT(apply, HasSubstr("ON public.letter (recipient"));
  EXPECT_THAT(undo, HasSubstr("DROP INDEX"));
  EXPECT_THAT(folder_.read("headroom-report/apply.sql"), HasSubstr(apply));
  EXPECT_THAT(folder_.read("headroom-report/undo.sql"), HasSubstr(undo));
  for (const std::string file : {"report.json", "report.md", "report.html", "apply.sql"}) {
    EXPECT_THAT(folder_.read("headroom-report/" + file), Not(HasSubstr("confidential"))) << file;
  }

  // Applied, undone and applied again, it leaves nothing to find.
  ASSERT_THAT(load("tune", "fetch.sql",
                   {"--transactions", "200", "--apply", "headroom-report/apply.sql", "--apply",
                    "headroom-report/undo.sql", "--apply", "headroom-report/apply.sql"}),
              exits_with(0));
  const Json fixed = report_in(folder_);
  EXPECT_LT(operation_in(fixed, "fetch").at("work").at("buffers"), 20);
  for (const Json& left : fixed.at("findings")) EXPECT_EQ(left.at("severity"), "note") << left;
  EXPECT_THAT(folder_.read("headroom-report/apply.sql"), Not(HasSubstr("CREATE")));
  EXPECT_THAT(folder_.read("headroom-report/undo.previous.sql"), HasSubstr(undo));
}

TEST_F(Scripts, AThresholdOrAFaultThatWasNotExercisedFails) {
  folder_.write("fails.sql", "SELECT 1 / 0;");
  EXPECT_THAT(
      load("stress", "fetch.sql",
           {"--script", "fails.sql", "--transactions", "20", "--threshold", "fails.p99<1h"}),
      exits_with(1, "fails never succeeded: division by zero"));
  EXPECT_THAT(load("stress", "fetch.sql", {"--duration", "1s", "--fault", "lost-commit"}),
              exits_with(1, "it never fired: the load committed nothing"));
}

TEST_F(Scripts, TuneFindsASmallerFaultBehindALargerOneAndVerifiesBothTogether) {
  folder_.write("stamps.sql",
                "CREATE TABLE stamp AS SELECT n AS id, md5(n::text) AS code FROM "
                "generate_series(1, 6000) n;\n"
                "VACUUM ANALYZE stamp;\n");
  folder_.write("both.sql", folder_.read("fetch.sql") + "SELECT * FROM stamp WHERE id = :who;\n");
  ASSERT_THAT(load("tune", "both.sql", {"--setup", "stamps.sql", "-t", "100"}),
              exits_with(0, "2 changes together"));
  const std::string apply = folder_.read("headroom-report/apply.sql");
  EXPECT_THAT(apply, HasSubstr("ON public.letter (recipient"));
  EXPECT_THAT(apply, HasSubstr("ON public.stamp (id"));
}

TEST_F(Scripts, OnlyADumpIsVacuumedAndAnalysedAfterLoading) {
  const std::string table = "CREATE TABLE public.\"T\" AS SELECT generate_series(1, 999) AS n;\n";
  folder_.write("own.sql", table);
  folder_.write("dump.sql", "SELECT pg_catalog.set_config('search_path', '', false);\n" + table);
  folder_.write("settled.sql",
                "SELECT relallvisible FROM pg_class, pg_stats\n"
                "WHERE relname = 'T' AND tablename = 'T' AND relallvisible > 0 \\gset\n");
  const Words stress{"stress", "--script", "settled.sql", "-t", "1", "--setup"};
  EXPECT_THAT(headroom(stress + Words{"dump.sql"}), exits_with(0));
  EXPECT_THAT(headroom(stress + Words{"own.sql"}), exits_with(3, "needs one row"));
}

TEST_F(Scripts, TuneDoesNotOverlookARareBackground) {
  folder_.write("one.sql", "SELECT 1;\n");
  ASSERT_THAT(load("tune", "one.sql", {"--background", "fetch.sql@0.001", "-t", "100"}),
              exits_with(0));
  EXPECT_EQ(operation_in(report_in(folder_), "fetch").at("ok"), 1);
  EXPECT_THAT(folder_.read("headroom-report/apply.sql"), HasSubstr("ON public.letter (recipient"));
}

TEST_F(Scripts, AStoreThatCouldWriteElsewhereIsRefusedBeforeTheLoad) {
  folder_.write(
      "link.sql",
      "CREATE FOREIGN DATA WRAPPER idle;\nCREATE SERVER archive FOREIGN DATA WRAPPER idle;\n");
  EXPECT_THAT(load("stress", "fetch.sql", {"--setup", "link.sql"}),
              exits_with(2, "foreign server archive"));
}

TEST_F(Scripts, APassThatLeavesItsTransactionOpenFails) {
  folder_.write("open.sql", "BEGIN;\nUPDATE letter SET body = '' WHERE id = 1;\n");
  EXPECT_THAT(load("stress", "open.sql", {"-c", "2", "-t", "3"}), exits_with(3, "Add a COMMIT"));
}

TEST_F(Scripts, ABadServerSettingIsNamed) {
  EXPECT_THAT(load("stress", "fetch.sql", {"--server-setting", "work_mem='lots'"}),
              exits_with(2, "\"work_mem\": \"lots\""));
}

TEST_F(Scripts, TuneStopsShortOfWhereALoadRunsDry) {
  folder_.write("take.sql",
                "DELETE FROM letter WHERE id = (SELECT min(id) FROM letter WHERE id <= 100);\n");
  ASSERT_THAT(load("tune", "take.sql", {"--transactions", "600", "--budget", "1s"}),
              exits_with(0, "runs out of rows"));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("load").at("ran_dry_after"), 100);
  EXPECT_LE(operation_in(report, "take").at("ok"), 100);
}

TEST_F(Scripts, TheBuiltInsOfPgbenchRunByWeightOverADelayedLink) {
  ASSERT_THAT(headroom({"stress", "-b", "tpcb-like", "-b", "simple-update", "-b", "select-only@8",
                        "-c", "2", "-t", "100", "--rtt", "2ms"}),
              exits_with(0));
  const Json report = report_in(folder_);
  const int tpcb = operation_in(report, "tpcb-like").at("ok");
  const int updates = operation_in(report, "simple-update").at("ok");
  const int selects = operation_in(report, "select-only").at("ok");
  EXPECT_EQ(tpcb + updates + selects, 200);
  EXPECT_NEAR(selects, 160, 20);
  EXPECT_EQ(operation_in(report, "tpcb-like").at("round_trips"), 7 * tpcb);
  EXPECT_GE(report.at("connection").at("round_trip_ms"), 2);
  EXPECT_GE(operation_in(report, "tpcb-like").at("latency_ms").at("p50"), 13);
}

TEST_F(Scripts, ANarrowLinkHoldsBackALargeResult) {
  folder_.write("large.sql", "SELECT repeat('x', 200000)");
  ASSERT_THAT(
      headroom({"stress", "--script", "large.sql", "-c", "1", "-t", "5", "--bandwidth", "1MB"}),
      exits_with(0));
  EXPECT_GE(operation_in(report_in(folder_), "large").at("latency_ms").at("p50"), 150);
}

TEST_F(Scripts, AgeingRunsAfterTheBackgroundHasTakenItsSnapshot) {
  folder_.write("hold.sql",
                "SET application_name = 'nightly';\nBEGIN ISOLATION LEVEL REPEATABLE READ;\n"
                "SELECT pg_sleep(600);\nCOMMIT;\n");
  folder_.write("age.sql", "DELETE FROM letter WHERE id > 10000;\nVACUUM letter;\n");
  ASSERT_THAT(
      load("stress", "fetch.sql", {"--background", "hold.sql", "--age", "age.sql", "-T", "1s"}),
      exits_with(0));
  const Json report = report_in(folder_);
  EXPECT_EQ(item_with(report.at("tables"), "name", "letter").at("before").at("dead_rows"), 20000);
  EXPECT_EQ(report.at("activity").at("oldest_snapshot").at("application"), "nightly");
  EXPECT_EQ(operation_in(report, "hold").at("background"), true);
}

TEST_F(Scripts, TimeoutsAreCountedAndRetriedNotThrown) {
  folder_.write("slow.sql", "SET statement_timeout = '50ms';\nSELECT pg_sleep(60);\n");
  ASSERT_THAT(load("stress", "slow.sql", {"-t", "3", "--max-tries", "2"}), exits_with(0));
  const Json slow = operation_in(report_in(folder_), "slow");
  EXPECT_EQ(slow.at("failed"), 3);
  EXPECT_EQ(slow.at("retries"), 3);
  EXPECT_EQ(slow.at("timeouts"), 6);
}

TEST_F(Scripts, SqlThatTheServerRefusesIsNamedByFileAndLine) {
  folder_.write("typo.sql", "SELECT 1;\n\nSELECT * FROM leter;\n");
  EXPECT_THAT(load("stress", "typo.sql", {}), exits_with(2, "typo.sql:3: "));
  EXPECT_THAT(load("stress", "fetch.sql", {"--apply", "typo.sql"}), exits_with(2, "typo.sql:3: "));
  EXPECT_TRUE(is_empty(scratch_.path()));
}

TEST_F(Scripts, ALoadThatAlwaysFailsIsNotAMeasurement) {
  folder_.write("clash.sql", "INSERT INTO letter VALUES (1);\n");
  EXPECT_THAT(load("tune", "clash.sql", {"-t", "6"}), exits_with(3, "duplicate key"));
}

}  // namespace
}  // namespace headroom::cli
