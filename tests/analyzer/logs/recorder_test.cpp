#include "analyzer/logs/recorder.h"

#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "loadgen/replay/excerpt.h"
#include "loadgen/replay/replay_driver.h"
#include "loadgen/replay/rewriting.h"
#include "loadgen/replay/schedule.h"
#include "tests/support/refusal.h"

namespace headroom::analyzer::logs {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using tests::refusal_of;

std::string line_at(int process, const std::string& rest, double second = 0,
                    const char* database = "store") {
  return fmt::format("2024-03-01 14:00:{:06.3f} UTC [{}] app@{} {}\n", second + 0.001, process,
                     database, rest);
}

std::string timed_at(int process, const std::string& sql, double second = 0, double ms = 0.1) {
  return line_at(process, fmt::format("LOG:  duration: {:.3f} ms  statement: {}", ms, sql), second);
}

std::string failed_entry(int process, const std::string& error, const std::string& sql) {
  return line_at(process, "ERROR:  " + error) + line_at(process, "STATEMENT:  " + sql);
}

Recording record(const std::string& text, const RecordOptions& options = {}) {
  std::istringstream bytes(text);
  return record_logs({{"a.log", &bytes}}, options);
}

// "OPERATION: SQL; SQL" of each.
std::vector<std::string> transactions_in(const Recording& recording) {
  std::vector<std::string> all;
  for (const Recording::Transaction& one : recording.transactions) {
    std::vector<std::string> texts;
    texts.reserve(one.statements.size());
    for (const Recording::Statement& statement : one.statements)
      texts.push_back(recording.texts[statement.text].sql);
    all.push_back(recording.operations[one.operation] + ": " + joined(texts, "; "));
  }
  return all;
}

TEST(Recorder, GathersEachConnectionsTransactions) {
  EXPECT_THAT(transactions_in(record(timed_at(1, "BEGIN") + timed_at(2, "SELECT s.f(1)") +
                                     timed_at(1, "SELECT a FROM t") + timed_at(1, "SAVEPOINT s") +
                                     timed_at(1, "ROLLBACK TO s") +
                                     timed_at(1, "WITH x AS (DELETE FROM s.job) SELECT 1") +
                                     timed_at(2, "BEGIN; UPDATE \"Task\" SET a = 1; COMMIT") +
                                     timed_at(1, "END") + timed_at(1, "SELECT 2 FROM t"))),
              ElementsAre("delete-job: BEGIN; SELECT a FROM t; SAVEPOINT s; ROLLBACK TO s; WITH x "
                          "AS (DELETE FROM s.job) SELECT 1; END",
                          "select-f: SELECT s.f(1)",
                          "update-task: BEGIN; UPDATE \"Task\" SET a = 1; COMMIT",
                          "select-t: SELECT 2 FROM t"));
}

TEST(Recorder, KeepsParametersAsTheyWere) {
  const Recording recording =
      record(line_at(1, "LOG:  execute S_1: SELECT $1, $2, $3") +
             line_at(1, "DETAIL:  Parameters: $1 = 'it''s'', $2 = \n\t\tx', $2 = NULL, $3 = ''"));
  const Recording::Statement& statement = recording.transactions.at(0).statements.at(0);
  EXPECT_THAT(statement.parameters, ElementsAre("it's', $2 = \n\tx", std::nullopt, ""));
  EXPECT_TRUE(statement.is_prepared);
}

TEST(Recorder, LeavesOutWhatCannotBeSentAgain) {
  const std::string log =
      line_at(1, "LOG:  statement: BEGIN") + line_at(1, "LOG:  statement: DELETE FROM t") +
      line_at(1, "LOG:  statement: SELECT 1/0") +
      failed_entry(1, "division by zero", "SELECT 1/0") + line_at(1, "LOG:  statement: COMMIT") +
      timed_at(2, "COPY t FROM STDIN") +
      failed_entry(2, "canceling statement due to statement timeout", "VACUUM") +
      line_at(3, "LOG:  statement: TABLE u", 0, "other");
  const Recording recording = record(log);
  EXPECT_THAT(transactions_in(recording), ElementsAre("delete-t: BEGIN; DELETE FROM t; ROLLBACK"));
  EXPECT_THAT(recording.left_out,
              ElementsAre(Pair("it failed in the log", 1), Pair(HasSubstr("COPY"), 1),
                          Pair("it is for another database", 1), Pair(Recording::kTimedOut, 1)));
  EXPECT_THAT(transactions_in(record(log, {.has_timeout = true})),
              testing::Contains("vacuum: VACUUM"));
  EXPECT_THAT(transactions_in(record(log, {.database = "other"})), ElementsAre("table: TABLE u"));
}

TEST(Recorder, RefusesALogThatCannotBeReplayed) {
  const auto refusal = [](const std::string& log) { return refusal_of([&] { record(log); }); };
  EXPECT_THAT(refusal(line_at(1, "LOG:  execute S_1: SELECT $1")),
              HasSubstr("log_parameter_max_length"));
  EXPECT_THAT(refusal("LOG:  statement: SELECT 1\n"), HasSubstr("[%p]"));
  EXPECT_THAT(refusal(line_at(1, "LOG:  duration: 1.000 ms")),
              HasSubstr("log_min_duration_statement = 0"));
  EXPECT_THAT(refusal("# Query_time: 1\nSELECT 1;\n"), HasSubstr("Only PostgreSQL"));
  EXPECT_THAT(refusal_of([] { record(timed_at(1, "SELECT 1"), {.database = "absent"}); }),
              HasSubstr("Give one of these instead: store"));
}

TEST(Recorder, PassesOverTheAdministrator) {
  const Recording recording = record(
      timed_at(1, "SELECT relname FROM pg_catalog.pg_class") + timed_at(1, "SELECT claim()") +
      timed_at(2, "ALTER SYSTEM SET log_min_duration_statement = 0") +
      timed_at(2, "SELECT pg_reload_conf()") + timed_at(3, "SET search_path = a") +
      timed_at(3, "SELECT c.oid FROM pg_catalog.pg_class c JOIN pg_namespace n ON true") +
      timed_at(1, "SET LOCAL jit = off /* headroom */; SELECT count(*) FROM job") +
      timed_at(4, "SELECT pg_catalog.set_config('search_path', '', false);", 1) +
      timed_at(4, "BEGIN", 1) +
      timed_at(4, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", 2) +
      timed_at(4, "SELECT oid FROM pg_catalog.pg_roles", 3) +
      timed_at(4, "LOCK TABLE public.job IN ACCESS SHARE MODE", 4));
  EXPECT_THAT(transactions_in(recording),
              ElementsAre("select-pg_class: SELECT relname FROM pg_catalog.pg_class",
                          "select-claim: SELECT claim()"));
  EXPECT_THAT(recording.left_out,
              ElementsAre(Pair(Recording::kBackupTool, 5), Pair(Recording::kAdministrator, 5)));
  ASSERT_EQ(recording.dumps.size(), 1U);
  EXPECT_NEAR(recording.dumps[0].seconds, 3, 0.01);
}

// Ten hours of an insert and a slow read every ten seconds, and one purge near the end.
loadgen::PreparedReplay long_replay() {
  std::string log;
  for (int n = 0; n < 3600; ++n) {
    const auto add = [&](int process, int second, double ms, const std::string& sql) {
      log += fmt::format(
          "2024-03-01 {:02}:{:02}:{:02}.001 UTC [{}] LOG:  duration: {:.3f} ms  statement: {}\n",
          n / 360, n / 6 % 60, n % 6 * 10 + second, process, ms, sql);
    };
    add(1, 0, 2, fmt::format("INSERT INTO job VALUES ({})", n));
    add(2, 3, 900, "SELECT count(*) FROM job");
    if (n == 3500) add(3, 5, 40, "DELETE FROM job WHERE id < 9");
  }
  loadgen::PreparedReplay replay{.load = {.recording = record(log)}};
  const Recording& recording = replay.load.recording;
  for (const Recording::Text& text : recording.texts)
    replay.writes.push_back(loadgen::writes_of(text.sql));
  replay.schedule = loadgen::schedule_of(recording, replay.writes, std::nullopt);
  replay.census = loadgen::census_of(recording, {});
  return replay;
}

TEST(Replay, AnExcerptOfALongLogIsShortAndHasEveryClass) {
  const loadgen::PreparedReplay replay = long_replay();
  for (const Duration length : {Duration(100ms), Duration(30s)}) {
    const loadgen::Excerpt excerpt = loadgen::excerpt_of(replay, {.excerpt = length});
    std::map<std::string, int> counts;
    for (const Recording::Transaction& one : excerpt.recording.transactions)
      ++counts[replay.load.recording.operations[one.operation]];
    EXPECT_EQ(counts["delete-job"], 1);
    EXPECT_GE(counts["select-job"], 1);
    EXPECT_EQ(counts["insert-job"] == 3600, length == 30s);
    EXPECT_LT(excerpt.schedule.length, 1s + length * 5 / 4);
    // Nothing overlapped in the log.
    EXPECT_TRUE(std::ranges::all_of(excerpt.schedule.passes, &loadgen::Schedule::Pass::is_quiet));
  }
}

TEST(Replay, IsGuardedOnTheUsersServer) {
  const Recording recording = record(timed_at(1, "SELECT 1") + timed_at(1, "DROP DATABASE other"));
  EXPECT_THAT(
      refusal_of([&] { loadgen::make_replay_driver({.recording = recording, .confined = true}); }),
      HasSubstr("a.log:2: DROP DATABASE reaches outside"));
}

TEST(Replay, OrdersWhatDidNotOverlapAndCutsLongPauses) {
  const Recording recording =
      record(timed_at(1, "INSERT INTO t VALUES (1)", 1) + timed_at(2, "UPDATE t SET a = 2", 1.2) +
             timed_at(3, "UPDATE u SET a = 3", 1.3, 200) + timed_at(1, "DELETE FROM t", 50));
  const std::vector writes(recording.texts.size(), loadgen::Writes::rows);
  const loadgen::Schedule schedule = loadgen::schedule_of(recording, writes, std::nullopt);
  std::vector<std::size_t> awaited;
  awaited.reserve(schedule.passes.size());
  for (const loadgen::Schedule::Pass& pass : schedule.passes) awaited.push_back(pass.turns_before);
  EXPECT_THAT(awaited, ElementsAre(0, 1, 1, 3));
  EXPECT_THAT(schedule.lanes, ElementsAre(ElementsAre(0, 3), ElementsAre(1), ElementsAre(2)));
  EXPECT_NEAR(to_seconds(schedule.length), 0.55, 0.001);
  EXPECT_NEAR(to_seconds(loadgen::schedule_of(recording, writes, 7).length), 7, 0.001);
}

TEST(Replay, RewritesOnlyParametersAndTimeouts) {
  const std::vector<db::Value> values{"a'\\", std::nullopt};
  EXPECT_EQ(loadgen::with_parameters_inlined("SELECT $2,'$1',$1::text", values),
            R"(SELECT  NULL,'$1', E'a''\\'::text)");
  EXPECT_EQ(loadgen::with_timeouts_adjusted(
                "BEGIN; SET LOCAL statement_timeout TO '1s'; SET lock_timeout = 5",
                {.statement_timeout = 2s}),
            "BEGIN; SET LOCAL statement_timeout = 2000; SET lock_timeout = 5");
  EXPECT_EQ(loadgen::with_timeouts_adjusted("UPDATE t SET statement_timeout = 1",
                                            {.statement_timeout = 2s}),
            std::nullopt);
}

}  // namespace
}  // namespace headroom::analyzer::logs
