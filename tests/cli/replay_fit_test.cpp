#include <fmt/core.h>

#include "tests/cli/program.h"
#include "tests/cli/report.h"

// A log and a store that were not taken at the same moment, or do not belong together.
namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

class ReplayFit : public ProgramTest {
 protected:
  // Like any copy's, its sequence is ahead of its rows.
  void store_with(int jobs) const {
    folder_.write(
        "setup.sql",
        fmt::format(
            "CREATE TABLE job (id serial PRIMARY KEY, state int);\n"
            "CREATE TABLE task (job int NOT NULL REFERENCES job);\n"
            "INSERT INTO job (state) SELECT 0 FROM generate_series(1, {0});\n"
            "INSERT INTO task SELECT id FROM job;\nSELECT setval('job_id_seq', {0} + 30);\n",
            jobs));
  }

  void log(int process, const std::string& sql) {
    ms_ += 5;
    log_ +=
        fmt::format("2024-03-01 14:00:{:06.3f} UTC [{}] LOG:  duration: 0.5 ms  statement: {}\n",
                    ms_ / 1000.0, process, sql);
  }

  void log_jobs(int first, int last) {
    for (int job = first; job <= last; ++job) {
      log(1 + job % 2, "BEGIN");
      log(1 + job % 2, "INSERT INTO job (state) VALUES (0) RETURNING id");
      log(1 + job % 2, fmt::format("INSERT INTO task VALUES ({})", job));
      log(1 + job % 2, "COMMIT");
    }
  }

  void log_dump() {
    log(9, "SELECT pg_catalog.set_config('search_path', '', false);");
    log(9, "BEGIN");
    log(9, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    log(9, "SELECT oid, rolname FROM pg_catalog.pg_roles ORDER BY 1");
  }

  Exited stress(const Words& flags = {}) {
    folder_.write("server.log", log_);
    return headroom(
        Words{"stress", "--setup", "setup.sql", "--replay", "server.log", "--replay-speed", "max"} +
        flags);
  }

  Json replay() const { return report_in(folder_).at("load").at("replay"); }

  std::string log_;
  int ms_ = 0;
};

TEST_F(ReplayFit, StartsWhereTheStoresRowsEndAndKeepsTheLogsKeys) {
  store_with(140);
  log_jobs(101, 110);
  log_dump();  // not the one that made the store
  log_jobs(111, 200);
  ASSERT_THAT(stress(), exits_with(0, "where the store's rows end"));
  EXPECT_EQ(replay().at("failed"), 0);
  EXPECT_EQ(operation_in(report_in(folder_), "insert-job").at("ok"), 60);
}

TEST_F(ReplayFit, StartsAtTheSnapshotOfADump) {
  store_with(100);
  for (int job = 1; job <= 50; ++job) {
    if (job == 21) log_dump();
    log(1, fmt::format("UPDATE job SET state = 1 WHERE id = {}", job));
  }
  ASSERT_THAT(stress(), exits_with(0, "where pg_dump took its snapshot"));
  EXPECT_EQ(replay().at("sent"), 30);
}

TEST_F(ReplayFit, ClaimsThatGetEachOthersRowsDoNotDeadlock) {
  store_with(100);
  for (const int process : {1, 2}) log(process, "BEGIN");
  for (const int process : {1, 2})
    log(process, "SELECT id FROM job WHERE state = 0 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED");
  for (const int process : {1, 2}) log(process, "SELECT pg_sleep(0.2)");
  // Whoever holds row 1 or 2 by its claim stops the other.
  for (const int process : {1, 2}) {
    log(process, "UPDATE job SET state = 1 WHERE id IN (1, 2)");
    log(process, "COMMIT");
  }
  ASSERT_THAT(stress(), exits_with(0));
  EXPECT_EQ(replay().at("failed"), 0);
}

TEST_F(ReplayFit, RefusesAStoreFromAfterTheLog) {
  store_with(300);
  log_jobs(101, 200);
  EXPECT_THAT(stress(), exits_with(3, "the store already has what server.log writes"));
}

TEST_F(ReplayFit, AnErrorThatOnlyTheReplayHasIsNotTheStores) {
  store_with(100);
  log_jobs(101, 150);
  log(1, "INSERT INTO task VALUES (9999)");
  const Exited exited = stress({"--threshold", "failed<1", "--threshold", "errors<1"});
  ASSERT_THAT(exited, exits_with(0, "1 transaction failed in the replay, though not in the log"));
  EXPECT_THAT(exited.output, Not(HasSubstr("operations failed")));
  EXPECT_EQ(replay().at("failed"), 1);
}

TEST_F(ReplayFit, IsUnsureOfAStoreThatLacksTheLogsRows) {
  store_with(100);
  for (int job = 5001; job <= 5050; ++job)
    log(1, fmt::format("UPDATE job SET state = 1 WHERE id = {}", job));
  ASSERT_THAT(stress(), exits_with(0, "may not fit the store"));
  EXPECT_EQ(report_in(folder_).at("outcome"), "unsure");
}

TEST_F(ReplayFit, IsUnsureOfAStoreThatLacksOneOfTheLogsTables) {
  store_with(100);
  log_jobs(101, 150);
  log(1, "SELECT n FROM archive");
  ASSERT_THAT(stress(), exits_with(0, "does not fit the store: relation"));
  EXPECT_EQ(report_in(folder_).at("outcome"), "unsure");
}

}  // namespace
}  // namespace headroom::cli
