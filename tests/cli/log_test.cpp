#include <fmt/core.h>

#include "tests/cli/program.h"
#include "tests/cli/report.h"

namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

// Two clients take turns. Each step fails unless the other's last has been committed.
class Logs : public ProgramTest {
 protected:
  Logs() {
    folder_.write(
        "setup.sql",
        "CREATE TABLE step (n int PRIMARY KEY, previous int REFERENCES step, note text);\n"
        "INSERT INTO step VALUES (0);\n");
    for (int n = 1; n <= 20; ++n) {
      const int process = 100 + n % 2;
      log(process, "statement: BEGIN");
      log(process, "execute S_1: INSERT INTO step VALUES ($1, $2, $3)",
          fmt::format("$1 = '{}', $2 = '{}', $3 = 'confidential'", n, n - 1));
      log(process, "statement: COMMIT");
    }
    log(100,
        "execute <unnamed>: SELECT 1 / (count(*) = 20)::int FROM step WHERE note = $1 AND $2 IS "
        "NULL",
        "$1 = 'confidential', $2 = NULL");
    log(100, "statement: SELECT 'confidential'::int");
    log(100, "statement: ALTER SYSTEM SET fsync = off");
    folder_.write("server.log", log_);
  }

  void log(int process, const std::string& message, const std::string& parameters = "") {
    const std::string prefix = fmt::format("2024-03-01 14:00:00.100 UTC [{}] ", process);
    log_ += prefix + "LOG:  duration: 0.500 ms  " + message + "\n";
    if (!parameters.empty()) log_ += prefix + "DETAIL:  parameters: " + parameters + "\n";
  }

  void expect_no_literal() const {
    for (const std::string file : {"report.json", "report.md", "report.html"}) {
      EXPECT_THAT(folder_.read("headroom-report/" + file), Not(HasSubstr("confidential"))) << file;
    }
  }

  std::string log_;
};

TEST_F(Logs, DigestRanksStatementsAndInventsNoLoad) {
  ASSERT_THAT(headroom({"digest", "server.log"}), exits_with(0, "63 statements"));
  const Json report = report_in(folder_);
  const Json insert =
      item_with(report.at("statements"), "sql", "INSERT INTO step VALUES ($1, $2, $3)");
  EXPECT_EQ(insert.at("calls"), 20);
  EXPECT_EQ(insert.at("total_ms"), 10);
  EXPECT_FALSE(report.contains("load"));
  expect_no_literal();
  EXPECT_THAT(headroom({"digest", "setup.sql"}), exits_with(2, "log_min_duration_statement"));
}

TEST_F(Logs, DigestReadsOneOfTheFormatsThatAServerWroteSideBySide) {
  folder_.write("server.json",
                R"({"timestamp":"2024-03-01 14:00:00.100 UTC","pid":100,"error_severity":"LOG",)"
                R"("message":"duration: 0.500 ms  statement: SELECT 1"})"
                "\n");
  EXPECT_THAT(headroom({"digest", "server.log", "server.json"}), exits_with(0, "1 statement"));
  EXPECT_EQ(report_in(folder_).at("digest").at("files").size(), 1);
}

TEST_F(Logs, CheckFailsTheLastStatementOfALog) {
  folder_.write("setup.sql", "CREATE TABLE step AS SELECT 1 AS n, '' AS note;");
  log_.clear();
  for (int n = 0; n < 1500; ++n) log(100, "statement: SELECT n FROM step");
  log(100, "statement: SELECT note FROM step");
  folder_.write("server.log", log_);
  folder_.write("m.sql", "ALTER TABLE step DROP note;");
  EXPECT_THAT(headroom({"check", "--setup", "setup.sql", "--replay", "server.log", "--replay-speed",
                        "max", "--migration", "m.sql", "--max-stall", "1min"}),
              exits_with(1, "note"));
}

TEST_F(Logs, ReplayKeepsOrderAndParametersAndCountsWhatFails) {
  ASSERT_THAT(headroom({"stress", "--setup", "setup.sql", "--replay", "server.log"}),
              exits_with(0));
  const Json report = report_in(folder_);
  EXPECT_EQ(operation_in(report, "insert-step").at("ok"), 20);
  EXPECT_EQ(operation_in(report, "select-step").at("ok"), 1);
  const Json& replay = report.at("load").at("replay");
  EXPECT_EQ(replay.at("sent"), 62);
  EXPECT_EQ(replay.at("failed"), 1);
  EXPECT_EQ(replay.at("left_out").at("an administrator sent it"), 1);
  expect_no_literal();
}

TEST_F(Logs, DigestAndReplayKeepToThePeriodAskedFor) {
  std::string log;
  for (int minute = 1; minute <= 9; ++minute) {
    log += fmt::format(
        "2024-03-01 14:0{0}:30.000 UTC [7] LOG:  duration: 0.500 ms  statement: INSERT INTO step "
        "VALUES ({0})\n",
        minute);
  }
  folder_.write("server.log", log);
  EXPECT_THAT(headroom({"digest", "server.log", "--since", "2024-03-01 14:03", "--until",
                        "2024-03-01 14:07"}),
              exits_with(0, "4 statements"));
  ASSERT_THAT(
      headroom({"stress", "--setup", "setup.sql", "--replay", "server.log", "--replay-speed", "max",
                "--replay-since", "2024-03-01 14:03", "--replay-until", "2024-03-01 14:07"}),
      exits_with(0));
  EXPECT_EQ(report_in(folder_).at("load").at("replay").at("sent"), 4);
}

TEST_F(Logs, ReplayOnTheWrongStoreIsInvalid) {
  EXPECT_THAT(headroom({"stress", "--replay", "server.log"}),
              exits_with(3, "22 of 22 transactions failed, most with: relation … does not exist"));
}

}  // namespace
}  // namespace headroom::cli
