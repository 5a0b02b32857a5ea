#include <gmock/gmock.h>

#include "base/text_stream.h"
#include "tests/analyzer/logs/logs.h"
#include "tests/support/refusal.h"

namespace headroom::analyzer::logs::made_up {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using tests::refusal_of;

// Only the right session pairs each duration with its statement.
TEST(LogFormats, FindsTimeAndSessionInAnyPrefix) {
  for (const auto& [prefix, form] : std::vector<std::pair<std::string, std::string>>{
           {"2024-03-01 14:05:09.123 UTC [{}] app@store ", "%m [%p] …@%d "},
           {"2024-03-01 14:05:09 UTC:10.0.0.5(51234):app@store:[{}]:", "%t:…(…):…@%d:[%p]:"},
           {"2024-03-01 14:05:09.123 UTC [{}]: [7-1] db=store,user=app ",
            "%m [%p]: […] db=%d,user=… "},
           {"2024-03-01 14:05:09 UTC-65e1e0f5.{:x}-", "%t-%c-"},
           {"2024-03-01 14:05:09 +03 [{}-4] ", "%t [%p-…] "},
           {"< 2024-03-01 14:05:09.123 CET 0 {} 00000 > ", "< %m … %p … > "},
           {"1709301909.123|pid={}|", "%n|pid=%p|"},
           {"[{:>7}] 2024-03-01 14:05:09 UTC ", "[    %p] %t "},
       }) {
    const auto from = [&, &prefix = prefix](int process) {
      return fmt::format(fmt::runtime(prefix), process);
    };
    const Digest digest =
        read(from(301) + "LOG:  statement: SELECT a\n\tFROM t\n" + from(302) +
             "LOG:  statement: SELECT b\n" + from(302) + "LOG:  duration: 2.000 ms\n" + from(301) +
             "LOG:  duration: 7.000 ms\n");
    EXPECT_THAT(ranking(digest), ElementsAre("1 7 SELECT a FROM t", "1 2 SELECT b")) << prefix;
    EXPECT_EQ(format_log_time(digest.first_at.value_or(0)), "2024-03-01 14:05:09") << prefix;
    EXPECT_EQ(digest.files[0].prefix, form);
  }
}

TEST(LogFormats, ReadsThroughRelaysAndInEveryFormat) {
  for (
      const std::string& log : {
          "Mar  1 14:05:09 db postgres[301]: [5-1] LOG:  duration: 7.000 ms  statement: SELECT a\n"
          "Mar  1 14:05:09 db postgres[302]: [9-1] LOG:  checkpoint starting: time\n"
          "Mar  1 14:05:09 db postgres[301]: [5-2] #011FROM t\n"
          "Mar  1 14:05:09 db postgres[301]: [5-3]  WHERE b = 1\n"s,
          "<134>Mar  1 14:05:09 db postgres[301]: [5] LOG:  duration: 7.000 ms  statement: SELECT a#012#011FROM t WHERE b = 1\n"s,
          "2024-03-01T14:05:09+0000 db postgres[9]: 2024-03-01 14:05:09 UTC [301] LOG:  duration: "
          "7.000 ms  statement: SELECT a\n"
          "2024-03-01T14:05:09+0000 db postgres[9]:         FROM t WHERE b = 1\n"s,
          "2024-03-01T14:05:09.000000+00:00 app[postgres.301]: [CYAN] [5-1]  sql_error_code = "
          "00000 LOG: duration: 7.000 ms statement: SELECT a\n"
          "2024-03-01T14:05:09.000000+00:00 app[postgres.301]: [CYAN] [5-2] \tFROM t WHERE b = 1\n"s,
          "db-1   | 2024-03-01 14:05:09.123 UTC [301] LOG:  duration: 7.000 ms  statement: SELECT "
          "a\n"
          "db-1   | \tFROM t WHERE b = 1\n"s,
          "2024-03-01T14:05:09.1Z stderr P 2024-03-01 14:05:09.123 UTC [301] LOG:  duration: 7.000 "
          "ms  statement: SELECT a FR\n"
          "2024-03-01T14:05:09.1Z stderr F OM t WHERE b = 1\n"s,
          R"({"log":"2024-03-01 14:05:09.123 UTC [301] LOG:  duration: 7.000 ms  statement: SELECT a\n","stream":"stderr"})"
          "\n"
          R"({"log":"\u0009FROM t WHERE b = 1\n","stream":"stderr"})"s,
          "[\n  {\n    \"severity\": \"INFO\",\n"
          R"(    "textPayload": "2024-03-01 14:05:09.123 UTC [301]: [1-1] db=s,user=u LOG:  duration: 7.000 ms  statement: SELECT a\nFROM t WHERE b = 1",)"
          "\n    \"timestamp\": \"2024-03-01T14:05:09.123Z\"\n  }\n]\n"s,
          R"({"logger":"postgres","record":{"log_time":"2024-03-01 14:05:09.123 UTC","process_id":"301","error_severity":"LOG",)"
          R"("message":"duration: 7.000 ms  statement: SELECT a\nFROM t WHERE b = '\ud83d\ude00\"'"}})"s,
          "2024-03-01 14:05:09.123 "
          "UTC,\"u\",\"s\",301,\"[local]\",65e1e0f5.12d,4,\"SELECT\",2024-03-01 14:05:00 "
          "UTC,0/0,0,LOG,"
          "00000,\"duration: 7.000 ms  statement: SELECT a\nFROM t WHERE b = '\"\"'\",,,,,,,,,\"psql\"\n"s,
          "2024-03-01 14:05:09.123 UTC;u;s;301;[local];65e1e0f5.12d;4;SELECT;;0/0;0;LOG;0;"
          "duration: 7.000 ms  statement: SELECT a FROM t WHERE b = ',';;;;;;;;;psql\r\n"s,
          "2024-03-01 14:05:09.123 UTC\tu\ts\t301\t\t65e1e0f5.12d\t4\t\t\t0/0\t0\tLOG\t0\t"
          "\"duration: 7.000 ms  statement: SELECT a\n\tFROM t WHERE b = 1;\"\t\t\n"s,
          line(301, "LOG:  00000: duration: 7.000 ms  statement: SELECT a FROM t WHERE b = 1") +
              line(301, "LOCATION:  exec_simple_query, postgres.c:1296"),
          line(301, "LOG:  Dauer: 7.000 ms  Anweisung: SELECT a\n\tFROM t WHERE b = 1"),
          line(301,
               "СООБЩЕНИЕ:  продолжительность: 7.000 мс  выполнение <unnamed>: SELECT a FROM t "
               "WHERE b = $1"),
          "\xEF\xBB\xBF"
          "2024-03-01 14:05:09 UTC LOG:  duration: 7.000 ms  statement: SELECT a\r\n\tFROM t WHERE b = 1"s,
          std::string(300'000, '\0') + timed(301, "SELECT a FROM t WHERE b = 1", 7),
          line(301,
               "LOG:  duration: 7.000 ms  plan:\n\t{\n\t  \"Query Text\": \"SELECT a\\nFROM t "
               "WHERE b = 1\",\n\t  \"Plan\": {}\n\t}"),
          "# Time: 2024-03-01T14:05:09.123456Z\n# User@Host: u[u] @ localhost []  Id:     8\n"
          "# Query_time: 0.007000  Lock_time: 0.000001 Rows_sent: 1  Rows_examined: 1\n"
          "use s;\nSET timestamp=1709301909;\nSELECT a # why\nFROM t WHERE b = \"it\\\"s\";\n"
          "/usr/sbin/mysqld, Version: 8.0.36 (MySQL). started with:\nTcp port: 3306  Unix socket: "
          "/s\n"
          "Time                 Id Command    Argument\n"s,
      }) {
    const Digest digest = read(log);
    EXPECT_THAT(ranking(digest), ElementsAre("1 7 SELECT a FROM t WHERE b = $1")) << log;
    EXPECT_EQ(digest.skipped_lines(), 0U) << log;
    EXPECT_TRUE(digest.first_at) << log;
  }
}

Digest read_sample(const std::string& name) {
  return digest_logs({{HEADROOM_SOURCE_DIR "/tests/analyzer/logs/samples/" + name}}, {});
}

TEST(LogFormats, KeepsStatementsWholeWhateverBecameOfTheirLines) {
  for (const char* name : {"continuation-without-tab.log", "heroku-drain.log",
                           "journald-russian-month.log", "cloudwatch-export.csv"}) {
    const Digest digest = read_sample(name);
    EXPECT_THAT(ranking(digest),
                ElementsAre(testing::MatchesRegex("1 900 SELECT .*count\\(\\*\\) FROM history"),
                            testing::MatchesRegex(".* SELECT .*\\$1")))
        << name;
    EXPECT_EQ(digest.skipped_lines(), 0U) << name;
  }
  EXPECT_THAT(ranking(read_sample("one-log.zip")),
              ElementsAre("1 900 SELECT count(*) FROM history"));
}

TEST(LogFormats, ReadsEveryStyleOfJournalDrainAndExport) {
  const std::string start = "LOG:  duration: 7.000 ms  statement: SELECT a";
  const std::string own = "2024-03-01 14:05:09 UTC [301] " + start;
  const auto twice = [&](const std::string& wrapper) {
    return wrapper + own + "\n" + wrapper + "        FROM t WHERE b = 1\n";
  };
  const std::string drain = "83 <134>1 2024-03-01T14:05:09+00:00 host app postgres.301 - [RED] ";
  for (const std::string& log : {
           twice("mars 01 14:05:09 db postgres[9]: "),
           twice(" 3月 01 14:05:09 db patroni[9]: "),
           twice("Fri 2024-03-01 14:05:09 UTC db postgresql@15-main.service[9]: "),
           twice("[  123.456789] db postgres[9]: "),
           twice("1709301909.000001 db postgres[9]: "),
           fmt::format("{0}[5-1] {1}\n{0}[5-2] \tFROM t WHERE b = 1\n", drain, start),
           "Export\n@message;@timestamp\n\"" + own +
               "\nFROM t WHERE b = '\"\"'\";2024-03-01 14:05:09\n",
           "timestamp,message\n1709301909000," + start + "\n1709301909000,\tFROM t WHERE b = 1\n",
           "timestamp,message\n1,,,\n1709301909000," + start + " FROM t WHERE b = 1 -- x, y\n",
           "insertId,textPayload,timestamp\nx,\"" + own +
               "\nFROM t\nWHERE b = 1\",2024-03-01T14:05:09Z\n",
           "\x1B[36mdb-1  |\x1B[0m " + own + "\n\x1B[36mdb-1  | \x1B[0m\tFROM t WHERE b = 1\n",
           "2024-03-01\u00A014:05:09 UTC LOG:\u00A0 duration:\u00A07.000 ms  statement: "
           "\x1B[01;31m\x1B[KSELECT\x1B[m\x1B[K a FROM t WHERE b = 1"s,
           "2024-03-01 14:05:09.123 UTC, u, s, 301, x, 65e1e0f5.12d, 4, , , 0/0, 0, LOG, 0, "
           "\"duration: 7.000 ms  statement: SELECT a FROM t WHERE b = 1\", , \n"s,
       }) {
    const Digest digest = read(log);
    EXPECT_THAT(ranking(digest), ElementsAre("1 7 SELECT a FROM t WHERE b = $1")) << log;
    EXPECT_EQ(format_log_time(digest.first_at.value_or(0)), "2024-03-01 14:05:09") << log;
  }
}

TEST(LogFormats, TellsALineWithoutItsTabFromAnotherProgramsLine) {
  for (const std::string sql : {"UPDATE\njob SET a = b", "SELECT a,\nb FROM t", "SELECT f(a\n)\nx",
                                "SELECT a\n-- why\nFROM t", "\nVACUUM"}) {
    EXPECT_EQ(read(timed(1, sql)).skipped_lines(), 0U) << sql;
  }
  for (const std::string stranger : {"cp: cannot stat 'x'", "in: not found", "done",
                                     "2024-03-01 14:05:09.123 P00   INFO: pushed WAL file"}) {
    const Digest digest = read(timed(1, "TABLE t") + stranger + "\n");
    EXPECT_THAT(ranking(digest), ElementsAre("1 1 TABLE t")) << stranger;
    EXPECT_EQ(digest.skipped_lines(), 1U) << stranger;
  }
}

TEST(LogFormats, AsksForAnEncodingAndThenLosesNothing) {
  for (const auto& [name, encoding] :
       {std::pair("german-cp1252.log", "CP1252"), std::pair("russian-cp1251.log", "CP1251")}) {
    EXPECT_THAT(refusal_of([name = name] { read_sample(name); }),
                HasSubstr("it is not UTF-8. Name its encoding with --encoding"));
    set_input_encoding(encoding);
    const Digest digest = read_sample(name);
    set_input_encoding("");
    EXPECT_EQ(ranking(digest).at(0), "1 900 SELECT count(*) FROM history");
    EXPECT_EQ(digest.events, (LogEvents{{LogEvent::timeouts, 1}}));
  }
}

TEST(LogFormats, SeesThroughEscapedNoBreakSpaces) {
  const Digest digest =
      read(R"({"timestamp":"2024-03-01 14:05:09.123 UTC","error_severity":"ERROR",)"
           R"("message":"canceling\u00a0statement due to statement timeout"})");
  EXPECT_EQ(digest.events, (LogEvents{{LogEvent::timeouts, 1}}));
}

TEST(LogFormats, NamesLogsThatItDoesNotRead) {
  for (const auto& [log, words] :
       {std::pair("{\n  \"error_severity\": \"LOG\",\n  \"message\": \"a\"\n}\n", "jq -c"),
        std::pair("240301 14:05:09\t     5 Query\tSELECT 1\n", "general query log"),
        std::pair("2024-03-01 14:05:09 0 [Note] InnoDB: Using liburing\n", "error log")}) {
    EXPECT_THAT(refusal_of([log = log] { read(log); }), HasSubstr(words));
  }
}

}  // namespace
}  // namespace headroom::analyzer::logs::made_up
