#include "analyzer/logs/digest.h"

#include <random>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "analyzer/logs/limits.h"
#include "base/error.h"
#include "model/json/json.h"
#include "tests/analyzer/logs/logs.h"
#include "tests/support/folder.h"
#include "tests/support/refusal.h"

namespace headroom::analyzer::logs::made_up {
namespace {

using namespace std::string_literals;
using enum LogEvent;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using tests::refusal_of;

std::string json_of(const Digest& digest) {
  return to_json(
      {.findings = advisors::advise(digest).findings, .digest = std::make_shared<Digest>(digest)});
}

std::vector<std::string> alarms(const Digest& digest) {
  std::vector<std::string> rules;
  for (const Finding& one : advisors::advise(digest).findings) {
    if (one.severity != Severity::note) rules.push_back(one.rule);
  }
  return rules;
}

constexpr const char* kTimeout = "canceling statement due to statement timeout";

TEST(Digest, CountsEachCallOnce) {
  const std::string plan =
      "LOG:  duration: 4.000 ms  plan:\n\tQuery Text: SELECT $1\n\tSeq Scan on t  (cost=0.00..1.00 "
      "rows=1)\n\t  Filter: (a = 'x')";
  const Digest digest =
      read(line(1, "LOG:  duration: 1.000 ms  parse S_1: SELECT $1") +
           line(1, "LOG:  duration: 2.000 ms  bind S_1: SELECT $1") +
           line(1, "LOG:  duration: 5.000 ms  execute S_1/C_2: SELECT $1") + line(1, plan) +
           line(1, "LOG:  duration: 1.000 ms  execute fetch from S_1/C_2: SELECT $1") +
           line(2, "LOG:  statement: VACUUM") + line(2, "LOG:  statement: SELECT 1/0") +
           failed(2, "division by zero", "SELECT 1/0"));
  EXPECT_THAT(ranking(digest), ElementsAre("1 6 SELECT $1", "1 0 VACUUM"));
  EXPECT_EQ(digest.statements[0].planning_ms, 3);
  EXPECT_EQ(digest.statements[0].plan, "Seq Scan on t  (cost=0.00..1.00 rows=1)");
  EXPECT_EQ(digest.statements[1].timed_calls, 0U);
  EXPECT_EQ(read(line(2, "LOG:  statement: VACUUM")).statements.at(0).total_ms, std::nullopt);
}

TEST(Digest, KeepsNoLiteralFromAnywhere) {
  const std::string cut = timed(1, "SELECT 'cut off");
  const std::string log =
      timed(1, "CREATE USER a PASSWORD 'SECRET'; ALTER ROLE a PASSWORD \"SECRET\"") +
      timed(1, "/* SECRET */ DO $do$ SECRET $do$ -- SECRET") + timed(1, "SET app.tenant = SECRET") +
      timed(1, "SELECT E'\\' SECRET', 'a\n\tSECRET', 987654321") +
      line(1, "LOG:  duration: 1.000 ms  execute <unnamed>: SELECT $1, $2") +
      line(1, "DETAIL:  parameters: $1 = 'SECRET', $2 = NULL") +
      failed(1, "invalid input syntax for type uuid: \"SECRET\" at character 8",
             "SELECT 'SECRET'::uuid") +
      failed(1, "syntax error at or near \"SECRET\"", "SELECT 'a'SECRET'b'") +
      failed(1, "column \"SECRET\" does not exist", "SELECT \"SECRET\"") +
      failed(1, "order SECRET is void", "CALL p()") +
      line(1, "ERROR:  duplicate key value violates unique constraint \"k\"") +
      line(1, "DETAIL:  Key (a)=(SECRET) already exists.") +
      line(1, "CONTEXT:  COPY t, line 1: \"SECRET\"") +
      line(1, "FATAL:  password authentication failed for user \"SECRET\"") +
      line(1, "LOG:  execute order: SECRET") +
      line(1, "CONTEXT:  PL/pgSQL function p() line 1 at RAISE") +
      line(1, "ERROR:  deadlock detected") +
      line(1,
           "DETAIL:  Process 1 waits for ShareLock on transaction 5; blocked by process "
           "2.\n\tProcess 1: UPDATE t SET a = 'SECRET") +
      timed(1, "SELECT 1") + "a stranger\n\tat SECRET\n" + cut.substr(0, cut.size() - 1) +
      timed(2, "SELECT 'SECRET'");
  const Digest digest = read(log);
  EXPECT_THAT(json_of(digest), Not(testing::ContainsRegex("SECRET|secret|987654321")));
  EXPECT_THAT(json_of(digest), HasSubstr(R"(violates unique constraint \"k\")"));
  EXPECT_EQ(digest.skipped_lines(), 2U);

  std::istringstream bytes(log);
  const std::string shown = json_of(digest_logs({{"a.log", &bytes}}, {.shows_literals = true}));
  EXPECT_THAT(shown, HasSubstr("$1 = 'SECRET'"));
  EXPECT_THAT(shown, Not(HasSubstr("PASSWORD 'SECRET'")));
}

TEST(Digest, TellsAStormFromTimeoutsThatOnlyLookAlike) {
  std::string storm;
  std::string distinct;
  std::string side_by_side;
  for (int n = 0; n < 4; ++n) {
    storm += failed(10 + n, kTimeout, "DELETE FROM t WHERE job = 7", 30 * n);
    distinct += failed(10, kTimeout, fmt::format("DELETE FROM t WHERE job = {}", n), 30 * n);
    side_by_side += failed(10 + n, kTimeout, "DELETE FROM t WHERE job = 7");
  }
  EXPECT_EQ(read(storm).events, (LogEvents{{timeouts, 4}, {resends, 3}}));
  EXPECT_THAT(alarms(read(storm)), ElementsAre("retry-storm", "timeout"));
  EXPECT_THAT(alarms(read(distinct)), ElementsAre("timeout"));
  EXPECT_THAT(alarms(read(side_by_side)), ElementsAre("timeout"));
}

TEST(Digest, NamesWhoWaitedForWhom) {
  const auto wait = [](const std::string& words, int second) {
    return line(2, "LOG:  process 2 " + words, second) +
           line(2, "DETAIL:  Process holding the lock: 1. Wait queue: 2.", second) +
           line(2, "STATEMENT:  UPDATE t SET a = 2", second);
  };
  const Digest digest = read(
      timed(1, "LOCK t") + wait("still waiting for ShareLock on transaction 5 after 1000.1 ms", 1) +
      wait("still waiting for ShareLock on transaction 5 after 2000.1 ms", 2) +
      wait("acquired ShareLock on transaction 5 after 3000.0 ms", 3) +
      timed(2, "UPDATE t SET a = 2", 3001, 3));
  EXPECT_EQ(digest.events, (LogEvents{{lock_waits, 1}}));
  EXPECT_NEAR(digest.lock_ms.value_or(0), 3000, 1e-6);
  EXPECT_EQ(digest.statements.at(0).blocked_by, "LOCK t");
  EXPECT_THAT(alarms(digest), ElementsAre("lock-contention"));
}

TEST(Digest, RaisesUpkeepOnlyWhereItHurts) {
  const auto sessions = [](const std::string& length) {
    std::string log;
    for (int n = 0; n < 60; ++n) {
      log += line(n + 1, "LOG:  connection authorized: user=u database=s", n / 10) +
             line(n + 1, "LOG:  disconnection: session time: " + length + " user=u", n / 10);
    }
    return read(log);
  };
  EXPECT_THAT(alarms(sessions("0:00:00.012")), ElementsAre("connection-pool"));
  EXPECT_THAT(alarms(sessions("1:00:00.000")), ElementsAre());
  const auto vacuum = [](int dead) {
    return read(
        line(1, fmt::format("LOG:  automatic vacuum of table \"s.public.t\": index scans: 0\n"
                            "\ttuples: 0 removed, 90000 remain, {} are dead but not yet removable\n"
                            "\tsystem usage: CPU: user: 0.06 s, system: 0.01 s, elapsed: 0.72 s",
                            dead)));
  };
  EXPECT_THAT(alarms(vacuum(80'000)), ElementsAre("old-snapshot"));
  EXPECT_THAT(alarms(vacuum(80)), ElementsAre());
  EXPECT_EQ(vacuum(80).vacuums.at(0).total_ms, 720);
  EXPECT_THAT(advisors::advise(vacuum(80)).not_checked,
              Contains(testing::Field(&NotChecked::rule, "lock-contention")));
}

TEST(Digest, ReadsASlowLogsFailuresAndWaste) {
  std::string log;
  for (const int error : {0, 3024, 1213}) {
    log += fmt::format(
        "# Query_time: 2.0  Lock_time: 0.0 Rows_sent: 1  Rows_examined: 500000 Thread_id: 8 Errno: "
        "{} Killed: 0\n"
        "SELECT a FROM t WHERE b = {};\n",
        error, error);
  }
  EXPECT_THAT(alarms(read(log)), ElementsAre("deadlock", "timeout", "missing-index"));
}

// As MariaDB 10.11 logs a syntax error, and statements that are much like one.
TEST(Digest, WithholdsWhatMariadbCouldNotParse) {
  const auto shown = [](const std::string& sql, const char* lock_time, int bytes) {
    return read(
               fmt::format("# Thread_id: 5  Schema: q  QC_hit: No\n"
                           "# Query_time: 0.000011  Lock_time: {}  Rows_sent: 0  Rows_examined: 0\n"
                           "# Rows_affected: 0  Bytes_sent: {}\n{};\n",
                           lock_time, bytes, sql))
        .statements.at(0)
        .sql;
  };
  for (const char* sql : {"INSERT INTO t VALUES ('it' SECRET 'x')", "SET @b = SECRET SECRET",
                          "CALL p('O' SECRET ' x')"}) {
    EXPECT_EQ(shown(sql, "0.000000", 172), "(not understood by the server)");
  }
  EXPECT_EQ(shown("SELECT * FROM t WHERE a = 'x'", "0.000009", 172),
            "SELECT * FROM t WHERE a = $1");
  EXPECT_EQ(shown("SET @v = 'x'", "0.000000", 11), "SET @v = $1");
  EXPECT_EQ(shown("SHOW WARNINGS", "0.000000", 120), "SHOW WARNINGS");
}

TEST(Digest, TellsMysqlsSlowLogFromMariadbs) {
  const std::string entry =
      "# Query_time: 2.0  Lock_time: 0.0 Rows_sent: 1  Rows_examined: 5\nSELECT 1;\n";
  EXPECT_EQ(read("# User@Host: a[a] @ localhost []  Id:    26\n" + entry).dialect(),
            Dialect::mysql);
  EXPECT_EQ(read("# Thread_id: 8  Schema: t  QC_hit: No\n" + entry).dialect(), Dialect::mariadb);
}

TEST(Digest, DoesNotTakeAWriteThatMysqlDoesNotCountForOneOfNoRows) {
  const auto rows_with = [](const std::string& more) {
    return read("# Query_time: 2.0  Lock_time: 0.0 Rows_sent: 0  Rows_examined: 5000" + more +
                "\nUPDATE t SET a = 1 WHERE b = 2;\n")
        .statements.at(0)
        .rows;
  };
  EXPECT_EQ(rows_with(""), std::nullopt);
  EXPECT_EQ(rows_with("  Rows_affected: 0"), 0);
}

TEST(Digest, GivesTheSameOnAnyNumberOfThreads) {
  std::mt19937 random(1);
  std::string log;
  for (int n = 0; log.size() < 4 * kChunkBytes; ++n) {
    const int process = 1 + static_cast<int>(random() % 5);
    const std::string sql =
        fmt::format("SELECT a\n\tFROM t{} WHERE b = {}", random() % 7, random() % 3);
    log += random() % 9 == 0 ? failed(process, kTimeout, sql, n / 10)
                             : line(process, "LOG:  statement: " + sql, n / 10) +
                                   line(process, "LOG:  duration: 1.5 ms", n / 10);
  }
  const Digest digest = read(log);
  EXPECT_EQ(digest.statements.size(), 7U);
  EXPECT_EQ(digest.total_ms, 1.5 * static_cast<double>(digest.calls));
  EXPECT_EQ(digest.skipped_lines(), 0U);
  EXPECT_EQ(json_of(read(log, 4)), json_of(digest));
}

TEST(Digest, KeepsTotalsExactPastItsLimits) {
  std::string log = timed(1, "SELECT '" + std::string(2 * kMaxEntryBytes, 'x') + "'", 9);
  const std::size_t count = kMaxClasses + 100;
  for (std::size_t n = 0; n < count; ++n) log += timed(1, fmt::format("TABLE t{}", n));
  const Digest digest = read(log);
  EXPECT_EQ(digest.calls, count + 1);
  EXPECT_EQ(digest.total_ms, count + 9);
  EXPECT_LT(digest.statements.size(), kMaxClasses);
  EXPECT_EQ(digest.statements.front().sql, "SELECT $1 …");
  EXPECT_EQ(digest.statements.back().sql, kOtherStatements);
}

TEST(Digest, ReadsRotatedAndDamagedFilesAsFarAsTheyGo) {
  const tests::Folder folder;
  folder.write("a.log", "\tthe end of a statement\n" + line(1, "LOG:  duration: 3.000 ms", 59));
  folder.write("a.log.1", line(1, "LOG:  statement: VACUUM", 58));
  const auto packed = folder.path() / "a.log.2.gz";
  gzFile file = gzopen(packed.c_str(), "wb");
  for (int n = 0; n < 5000; ++n) gzputs(file, timed(2, fmt::format("SELECT {}", n * 7919)).c_str());
  gzclose(file);
  std::filesystem::resize_file(packed, file_size(packed) * 3 / 4);

  const Digest digest = digest_logs({{folder.path()}}, {});
  EXPECT_THAT(ranking(digest), Contains("1 3 VACUUM"));
  EXPECT_GT(digest.calls, 2500U);
  EXPECT_EQ(digest.files.at(0).damage, "it is cut off or damaged (truncated gzip input)");
  EXPECT_EQ(digest.files.at(2).skipped_lines, 1U);
  const ReadOptions late{.since = parse_log_time("2024-03-01 14:00:30", "")};
  EXPECT_THAT(ranking(digest_logs({{folder.path()}}, {late})), ElementsAre("1 3 VACUUM"));
}

TEST(Digest, SaysWhatToTurnOnWhereItFindsNothing) {
  for (const std::string& text :
       {""s, "2024-03-01 ERROR: not a server's\n"s, line(1, "LOG:  database system is ready")}) {
    EXPECT_THAT(refusal_of([&] { read(text); }),
                testing::AllOf(HasSubstr("a.log: "), HasSubstr("log_min_duration_statement"),
                               HasSubstr("slow_query_log")));
  }
}

TEST(Digest, GivesThePublishedValuesOfPublicLogs) {
  const std::filesystem::path folder = HEADROOM_SOURCE_DIR "/../shared/logs";
  if (!exists(folder)) GTEST_SKIP() << folder << " is absent";
  for (const auto& [name, calls, ms] : std::vector<std::tuple<std::string, std::uint64_t, double>>{
           {"pgbadger-light.log", 629, 8654.840},
           {"pgbadger-multiline_param.log", 5, 125.517},
           {"pgbadger-stmt_type.log", 12, 37.444},
           {"quellog-comprehensive.log", 504, 5069320.695},
           {"quellog-comprehensive.csv", 504, 5069320.695},
           {"quellog-comprehensive.json.gz", 504, 5069320.695},
           {"mysql-slow001.log", 2, 4000},
           {"mysql-slow002.log", 8, 762.080},
           {"mysql-slow010.log", 36, 22703.689},
           {"mysql-slow023.log", 8, 891.854},
           {"mysql-mariadb102-with-explain.log", 1, 0.277}}) {
    const Digest digest = digest_logs({{folder / name}}, {});
    EXPECT_EQ(digest.calls, calls) << name;
    EXPECT_NEAR(digest.total_ms.value_or(0), ms, 0.001) << name;
  }
}

TEST(Digest, GivesFindingsTheStatementsThatTheyAreAbout) {
  const Digest digest =
      read(timed(1, "DELETE FROM job", 900) +
           failed(1, "canceling statement due to statement timeout", "DELETE FROM job"));
  EXPECT_EQ(advisors::advise(digest).findings.at(0).statements.at(0).sql,
            digest.statements.at(0).sql);
}

}  // namespace
}  // namespace headroom::analyzer::logs::made_up
