#include <fmt/core.h>

#include "tests/cli/program.h"
#include "tests/cli/report.h"

// What a load seldom sends must still be run, or else be known not to have been.
namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

class Rare : public ProgramTest {
 protected:
  Rare() {
    folder_.write("setup.sql",
                  "CREATE TABLE job (id bigserial PRIMARY KEY, expires int NOT NULL);\n"
                  "INSERT INTO job (expires) SELECT n FROM generate_series(1, 40000) n;\n"
                  "CREATE INDEX job_expires ON job (expires);\n"
                  "VACUUM ANALYZE;\n");
    folder_.write("enqueue.sql", kEnqueue);
    folder_.write("purge.sql", "DELETE FROM job WHERE expires < 5;\n");
  }

  static Json statement_with(const Json& report, const std::string& words) {
    for (const Json& statement : report.at("statements")) {
      if (statement.at("sql").get<std::string>().starts_with(words)) return statement;
    }
    throw std::runtime_error("no statement starts with " + words);
  }

  void expect_index_to_stay() const {
    const Json report = report_in(folder_);
    for (const Json& finding : report.at("findings"))
      EXPECT_NE(finding.at("rule"), "unused-index") << finding;
  }

  // Twenty minutes of inserts, and a purge near the end that took 2 s.
  void write_log() const {
    std::string log;
    for (int n = 0; n < 1200; ++n) {
      const bool is_purge = n == 1100;
      log += fmt::format(
          "2024-03-01 14:{:02}:{:02}.100 UTC [7] LOG:  duration: {} ms  statement: {}\n", n / 60,
          n % 60, is_purge ? 2000 : 20,
          is_purge ? "DELETE FROM job WHERE expires < 5"
                   : fmt::format("INSERT INTO job (expires) VALUES ({})", 1000 + n));
    }
    folder_.write("server.log", log);
  }

  static constexpr const char* kEnqueue =
      "\\set e random(1000, 1000000)\nINSERT INTO job (expires) VALUES (:e);\n";
  const Words scripts_{"--setup",  "setup.sql",  "--script", "enqueue.sql@300000",
                       "--script", "purge.sql@1"};
};

TEST_F(Rare, AScriptThatIsNotDrawnRunsAndIsWeightedBack) {
  folder_.write("off.sql", "DELETE FROM job;\n");
  ASSERT_THAT(headroom(Words{"stress", "-t", "300", "--script", "off.sql@0"} + scripts_),
              exits_with(0));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("operations").size(), 2U);
  EXPECT_EQ(operation_in(report, "purge").at("ok"), 1);
  EXPECT_NEAR(operation_in(report, "purge").at("weight").get<double>(), 0.001, 1e-5);
  expect_index_to_stay();
}

TEST_F(Rare, ABranchThatIsNeverTakenIsUnjudged) {
  folder_.write("enqueue.sql", std::string(kEnqueue) +
                                   "\\if :e < 0\nDELETE FROM job WHERE expires < :e;\n\\endif\n");
  ASSERT_THAT(headroom({"stress", "-t", "300", "--setup", "setup.sql", "--script", "enqueue.sql"}),
              exits_with(0));
  const Json report = report_in(folder_);
  EXPECT_EQ(statement_with(report, "DELETE").at("calls"), 0);
  EXPECT_EQ(statement_with(report, "DELETE").at("assessment"), "unjudged");
  EXPECT_THAT(item_with(report.at("findings"), "rule", "timeout").at("summary").dump(),
              testing::AllOf(HasSubstr("never ran"), Not(HasSubstr("safe"))));
  expect_index_to_stay();
}

TEST_F(Rare, CheckSeesHarmToAScriptThatIsNotDrawn) {
  folder_.write("m.sql", "DROP INDEX CONCURRENTLY job_expires;\n");
  EXPECT_THAT(headroom(Words{"check", "--migration", "m.sql", "--max-stall", "1min"} + scripts_),
              exits_with(1, "purge"));
}

TEST_F(Rare, CheckSeesHarmToAStatementThatALogHasOnce) {
  write_log();
  folder_.write("m.sql", "DROP INDEX CONCURRENTLY job_expires;\n");
  EXPECT_THAT(headroom({"check", "--setup", "setup.sql", "--replay", "server.log", "--migration",
                        "m.sql", "--max-stall", "1min"}),
              exits_with(1, "delete-job"));
}

TEST_F(Rare, TuneRunsEveryClassOfALongLog) {
  write_log();
  ASSERT_THAT(headroom({"tune", "--setup", "setup.sql", "--replay", "server.log", "--duration",
                        "3s", "--budget", "1s"}),
              exits_with(0));
  const Json report = report_in(folder_);
  EXPECT_EQ(statement_with(report, "DELETE").at("calls"), 1);
  const Json insert = statement_with(report, "INSERT");
  EXPECT_LT(insert.at("calls"), 200);
  EXPECT_NEAR(insert.at("calls").get<double>() * insert.at("weight").get<double>(), 1199, 0.1);
  EXPECT_EQ(insert.at("logged").at("calls"), 1199);
  EXPECT_TRUE(report.at("load").at("ran_dry_after").is_null());
  EXPECT_THAT(item_with(report.at("findings"), "rule", "timeout").at("summary").dump(),
              HasSubstr("took 2 s in the log, so a statement timeout must be at least 10 s"));
  expect_index_to_stay();
}

}  // namespace
}  // namespace headroom::cli
