#include "analyzer/logs/recorder.h"
#include "analyzer/logs/sqlserver/pairing.h"
#include "base/xml.h"
#include "model/json/json.h"
#include "tests/engines/sqlserver/digested.h"
#include "tests/support/folder.h"

// All events here are made up, but for the public samples in ../shared.
namespace headroom::sqlserver {
namespace {

namespace logs = analyzer::logs;
using namespace std::string_literals;
using boost::algorithm::replace_all_copy;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

std::string xml_event(std::string_view name, double second, int session,
                      const std::map<std::string, std::string>& fields) {
  std::string xml = fmt::format(R"(<event name="{}" timestamp="2024-03-14T09:{:02}:{:06.3f}Z">)",
                                name, static_cast<int>(second) / 60, std::fmod(second, 60));
  for (const auto& [field, value] : fields)
    xml += fmt::format(R"(<data name="{}"><value>{}</value></data>)", field, value);
  return xml +
         fmt::format("<action name=\"session_id\"><value>{}</value></action></event>\n", session);
}

// It ends at `second`. `result` may be empty.
std::string remote_call(double second, double seconds, const std::string& sql,
                        const std::string& result = "0", int session = 57) {
  return xml_event(
      "rpc_completed", second, session,
      {{"duration", fmt::format("{:.0f}", seconds * 1e6)}, {"statement", sql}, {"result", result}});
}

std::vector<std::string> classes_in(const Digest& digest) {
  std::vector<std::string> classes;
  classes.reserve(digest.statements.size());
  for (const LoggedStatement& one : digest.statements)
    classes.push_back(fmt::format("{} {}", one.calls, one.sql));
  return classes;
}

TEST(Trace, TellsTheGiantJobOnTheFirstScreenFromEitherTool) {
  for (const char* name : {"giant-job/trace.xml", "logs/profiler.xml"}) {
    const std::string text = made_up_file(name);
    EXPECT_THAT(screen_for(text),
                AllOf(HasSubstr("The server is large enough"),
                      HasSubstr("'UPDATE Task … WHERE JobId, State' was cut off 6 times at its "
                                "client's limit of 30 s, and was resent 5 times."),
                      HasSubstr("Connect Timeout=500"), HasSubstr("SchedulerDbConnectionString")))
        << name;
    EXPECT_THAT(digest_of(text).events, UnorderedElementsAre(testing::Pair(LogEvent::timeouts, 6),
                                                             testing::Pair(LogEvent::resends, 5)));
    EXPECT_THAT(to_json(report_on(text)),
                AllOf(Not(HasSubstr("7013")), Not(HasSubstr("Command Timeout"))));
  }
}

TEST(Trace, ReadsAlikeHoweverItWasSaved) {
  const std::string text = made_up_file("giant-job/trace.xml");
  const std::string events = text.substr(text.find("<event"));
  std::string wide = "\xFF\xFE";
  for (const char letter : text) wide += {letter, '\0'};
  std::string reversed;
  for (std::size_t end = events.size(); end > 0;) {
    const std::size_t start = events.rfind("<event ", end - 1);
    reversed += events.substr(start, end - start);
    end = start;
  }
  const auto figures = [](const std::string& saved) {
    Digest digest = digest_of(saved);
    digest.files.clear();
    return to_json({.digest = std::make_shared<Digest>(digest)});
  };
  for (const std::string& saved :
       {wide, reversed, "event_data\r\n----------\r\n" + events + "\r\n(16 rows affected)\r\n",
        "<RingBufferTarget>" + replace_all_copy(events, "\n", "") + "</RingBufferTarget>",
        '"' + replace_all_copy(replace_all_copy(events, "\"", "\"\""), "\n", "\"\r\n\""),
        replace_all_copy(events, "'", "’"), replace_all_copy(events, "<value>", "<value>\n\t")}) {
    EXPECT_EQ(figures(saved), figures(text)) << saved.substr(0, 40);
  }
}

TEST(Trace, AgreesWithThePublicSamples) {
  const char* samples = std::getenv("HEADROOM_XE_SAMPLES");
  if (!samples) {
    GTEST_SKIP() << "HEADROOM_XE_SAMPLES must name a copy of sqlserver/tests/xml_xe_events, from "
                    "github.com/DataDog/integrations-core";
  }
  const std::filesystem::path folder = samples;
  for (const auto& [name, figures] : std::map<std::string, std::string>{
           {"attention", "0 calls, 0.000 ms, 0 reads, 0 rows, 1 cancelled, 0 errors"},
           {"error_reported", "0 calls, 0.000 ms, 0 reads, 0 rows, 0 cancelled, 1 errors"},
           {"module_end", "1 calls, 1239.182 ms, 0 reads, 2 rows, 0 cancelled, 0 errors"},
           {"multiple_events", "2 calls, 15.000 ms, 0 reads, 0 rows, 0 cancelled, 1 errors"},
           {"rpc_completed", "1 calls, 2699.535 ms, 75 reads, 24 rows, 0 cancelled, 0 errors"},
           {"sql_batch_completed", "1 calls, 4829.704 ms, 46 reads, 1 rows, 0 cancelled, 0 errors"},
           {"query_post_execution_plan_profile", "1 calls, 0.144 ms"},
           {"query_post_execution_plan_profile_statman", "1 calls, 100.011 ms"},
           {"query_post_execution_showplan", "1 calls, 0.270 ms"}}) {
    const Digest digest = digest_of(content_of(folder / (name + ".xml")));
    double reads = 0;
    double rows = 0;
    for (const LoggedStatement& one : digest.statements) {
      reads += one.logical_reads.value_or(0);
      rows += one.rows.value_or(0);
    }
    EXPECT_THAT(
        fmt::format("{} calls, {:.3f} ms, {:.0f} reads, {:.0f} rows, {} cancelled, {} errors",
                    digest.calls, digest.total_ms.value_or(0), reads, rows,
                    count_of(digest.events, LogEvent::cancellations),
                    count_of(digest.events, LogEvent::other_errors)),
        testing::StartsWith(figures))
        << name;
  }
}

TEST(Trace, CountsOnceWhatTwoSavesShare) {
  const tests::Folder folder;
  const std::string both = remote_call(40, 30, "exec P", "2");
  folder.write("a.xml", remote_call(5, 1, "exec P") + both);
  folder.write("b.xml", both + remote_call(50, 1, "exec P") + remote_call(50, 1, "exec P"));
  folder.write("a.xel", "Z7\xAB\xEF\0\0"s);
  const Digest digest = logs::digest_logs({{folder.path()}}, {});
  EXPECT_EQ(digest.calls, 4);
  EXPECT_EQ(count_of(digest.events, LogEvent::timeouts), 1);
}

TEST(Trace, FindsTheStatementInsideEachWayOfCalling) {
  EXPECT_THAT(
      classes_in(digest_of(
          remote_call(1, 0.4,
                      "exec sys.sp_executesql @stmt=N'SELECT a FROM T WHERE b = ''x'' AND c = "
                      "@c',N'@c int',@c=1") +
          remote_call(2, 0.1,
                      "declare @p1 int set @p1=5 exec sp_prepexec @p1 output,N'@a int',N'DELETE T "
                      "WHERE a = @a',3 select @p1") +
          remote_call(3, 0.1, "exec sp_execute 5,4") +
          remote_call(4, 0.1, "exec sp_execute 5,4", "0", 58) +
          remote_call(5, 0.01,
                      "declare @p2 dbo.Ids insert into @p2 values(1) insert into @p2 values(2) "
                      "exec dbo.Add @ids=@p2,@key=0x1F") +
          remote_call(
              6, 0.01,
              "declare @p2 dbo.Ids insert into @p2 values(3) exec dbo.Add @ids=@p2,@key=0xAB"))),
      ElementsAre("1 SELECT a FROM T WHERE b = $1 AND c = @c", "2 DELETE T WHERE a = @a",
                  "1 exec sp_execute $1,$2", "2 exec dbo.Add @ids=@p2,@key=$1"));
}

TEST(Trace, CountsInnerStatementsOnlyWithoutTheirCalls) {
  const std::string inner =
      xml_event("sp_statement_completed", 1, 57, {{"duration", "900"}, {"statement", "DELETE T"}});
  EXPECT_THAT(classes_in(digest_of(inner)), ElementsAre("1 DELETE T"));
  EXPECT_THAT(classes_in(digest_of(inner + remote_call(1, 0.001, "exec P"))),
              ElementsAre("1 exec P"));
  for (const std::string& other :
       {remote_call(1, 0.001, "exec P", "0", 58), remote_call(9, 1, "exec P")})
    EXPECT_THAT(classes_in(digest_of(inner + other)),
                UnorderedElementsAre("1 exec P", "1 DELETE T"));
}

TEST(Trace, TakesTheLimitFromTheCallAndNeverFromItsAttention) {
  const auto cut_in = [](const std::string& text) {
    return digest_of(text).traced->cut_offs.at(0);
  };
  const auto attention = [](double second, const char* microseconds) {
    return xml_event("attention", second, 57, {{"duration", microseconds}, {"sql_text", "exec P"}});
  };
  for (const std::string& text :
       {remote_call(61, 60, "exec P", "") + attention(61.04, "40000"),
        remote_call(103, 102, "exec P", "2") + attention(103, "42000000"),  // a long rollback
        remote_call(61, 60, "exec P", "2") + attention(61, "60000000"),
        xml_event("rpc_starting", 1, 57, {{"statement", "exec P"}}) + attention(61.04, "40000")}) {
    EXPECT_EQ(cut_in(text).limit_ms, 60'000) << text;
    EXPECT_EQ(cut_in(text).tries, 1) << text;
  }
  EXPECT_FALSE(cut_in(attention(61, "5000000")).limit_ms);
  // The client stopped reading; and another session's attention is not this one's.
  EXPECT_THAT(digest_of(remote_call(61, 0.01, "exec P") + attention(61, "90")).events, IsEmpty());
  EXPECT_EQ(cut_in(remote_call(61, 60, "exec Q", "", 58) + attention(61, "90")).sql, "exec P");
}

TEST(Trace, TellsALimitFromCancellations) {
  EXPECT_EQ(logs::limit_among({29'990, 30'020, 30'400, 7'300}), 30'000);
  EXPECT_EQ(logs::limit_among({2'003, 2'010}), 2'000);
  EXPECT_EQ(logs::limit_among({60'010, 120'020, 240'000, 480'030}), 480'000);
  EXPECT_FALSE(logs::limit_among({7'050}));
  EXPECT_FALSE(logs::limit_among({3'100, 12'600, 44'100, 10'050, 81'000}));
}

TEST(Trace, TakesOnlyTheSameCallAfterItsFailureForAResend) {
  const auto resends = [](const std::string& later) {
    return count_of(digest_of(remote_call(40, 30, "exec P 1", "2") + later).events,
                    LogEvent::resends);
  };
  EXPECT_EQ(resends(remote_call(71, 30, "exec P 1", "2", 58)), 1);
  EXPECT_EQ(resends(remote_call(71, 9, "exec P 1")), 1);
  EXPECT_EQ(resends(remote_call(71, 30, "exec P 2", "2")), 0);
  EXPECT_EQ(resends(remote_call(45, 30, "exec P 1", "2", 58)), 0) << "they ran side by side";
  EXPECT_EQ(resends(remote_call(900, 30, "exec P 1", "2")), 0);
}

TEST(Trace, ReadsDeadlocksAndBlocking) {
  const std::string text = made_up_file("logs/deadlock.xml");
  const Digest digest = digest_of(text);
  EXPECT_THAT(digest.events, UnorderedElementsAre(testing::Pair(LogEvent::deadlocks, 1),
                                                  testing::Pair(LogEvent::lock_waits, 1)));
  EXPECT_EQ(digest.lock_ms, 10'000);
  EXPECT_THAT(screen_for(text), HasSubstr("deadlocked on dbo.Job once"));
  EXPECT_THAT(to_json(report_on(text)), Not(HasSubstr("made-up-secret")));

  const std::size_t start = text.find("<deadlock>");
  const std::string graph = text.substr(start, text.find("</deadlock>") + 11 - start);
  const std::string in_profiler =
      R"(<TraceData><Events><Event id="148"><Column id="14">2024-03-14T09:00:05</Column><Column id="1">)" +
      replace_all_copy("<deadlock-list>" + graph + "</deadlock-list>", "<", "&lt;") +
      "</Column></Event></Events></TraceData>";
  for (const std::string& saved : {text, graph, in_profiler}) {
    EXPECT_THAT(digest_of(saved).deadlocks.at(0).statements,
                UnorderedElementsAre("UPDATE Job SET Owner = $1 WHERE Id = @id",
                                     "UPDATE Task SET State = $1 WHERE Id = @task"));
  }
}

TEST(Trace, DoesNotTakeAnAbortByAnErrorForATimeout) {
  const auto error = [](const char* number) {
    return xml_event("error_reported", 31, 57, {{"error_number", number}, {"severity", "17"}});
  };
  EXPECT_THAT(digest_of(remote_call(31, 30, "exec P", "2") + error("1205")).events,
              ElementsAre(testing::Pair(LogEvent::deadlocks, 1)));
  EXPECT_THAT(screen_for(remote_call(31, 30, "exec P", "2") + error("9002")),
              AllOf(HasSubstr("the log is full"), Not(HasSubstr("cut off"))));
}

TEST(Trace, IsHealthyOnlyWhereItCouldHaveShownAFault) {
  const auto outcome = [](const std::string& text) { return report_on(text).account->outcome; };
  const std::string quick = remote_call(1, 0.0002, "exec P");
  EXPECT_EQ(outcome(quick), Account::Outcome::healthy);
  EXPECT_EQ(outcome(remote_call(1, 0.0002, "exec P", "")), Account::Outcome::unsure);
  EXPECT_EQ(outcome(R"(<RingBufferTarget truncated="1" eventCount="900">)" + quick +
                    "</RingBufferTarget>"),
            Account::Outcome::unsure);
  EXPECT_EQ(outcome(quick + xml_event("login", 1, 57, {}) + xml_event("rpc_starting", 1, 58, {})),
            Account::Outcome::healthy);
  const std::string later = remote_call(90, 0.0002, "exec P");
  for (const auto& [event, words] :
       {std::pair(xml_event("wait_info", 1, 58, {}), "does not read, most often wait_info"),
        {xml_event("rpc_starting", 1, 58, {{"statement", "exec Q"}}), "never ended"},
        {xml_event("error_reported", 1, 58, {{"error_number", "3624"}, {"severity", "20"}}),
         "error 3624"}}) {
    EXPECT_EQ(outcome(event + later), Account::Outcome::unsure);
    EXPECT_THAT(screen_for(event + later), HasSubstr(words));
  }
}

TEST(Trace, CountsALocksOwnEventOnlyWithoutItsError) {
  const std::string lock = xml_event("lock_deadlock", 1, 57, {{"duration", "4000000"}});
  const std::string error = xml_event("error_reported", 1, 57, {{"error_number", "1205"}});
  for (const std::string& text : {lock, lock + error})
    EXPECT_THAT(digest_of(text).events, ElementsAre(testing::Pair(LogEvent::deadlocks, 1)));
  EXPECT_THAT(screen_for(xml_event("lock_timeout_greater_than_0", 1, 57, {})),
              HasSubstr("1 statement gave up waiting for a lock"));
}

TEST(Trace, AdvisesNoTimeoutOfHours) {
  const std::string cut =
      remote_call(40, 30, "exec P 1", "2") + remote_call(80, 30, "exec P 1", "2");
  EXPECT_THAT(screen_for(cut + remote_call(3500, 3400, "exec P 2", "0", 58)),
              HasSubstr("to 3600 s"));
}

TEST(Trace, DoesNotCallTheServerLargeEnoughForAStatementThatWaited) {
  const std::string waited = replace_all_copy(made_up_file("giant-job/trace.xml"),
                                              "000</value></data><data name=\"duration\">",
                                              "</value></data><data name=\"duration\">");
  EXPECT_THAT(screen_for(waited),
              AllOf(HasSubstr("It mostly waited"), Not(HasSubstr("large enough"))));
  EXPECT_THAT(screen_for(made_up_file("giant-job/trace.xml") +
                         xml_event("error_reported", 1, 90, {{"error_number", "701"}})),
              Not(HasSubstr("large enough")));
}

TEST(Trace, FindsAFloodOfFailedCallsWithoutTheirErrors) {
  std::string calls;
  for (int second = 0; second < 30; ++second) calls += remote_call(second, 0.0002, "exec P", "1");
  EXPECT_EQ(report_on(calls).findings.at(0).rule, "server-errors");
}

TEST(Trace, JudgesACallByItsReads) {
  const auto assessment = [](const char* reads) {
    const Report report = report_on(xml_event("sql_batch_completed", 1, 57,
                                              {{"duration", "9000"},
                                               {"logical_reads", reads},
                                               {"row_count", "1"},
                                               {"batch_text", "SET NOCOUNT ON EXEC P"}}));
    return report.digest->statements.at(0).entry.assessment;
  };
  EXPECT_EQ(assessment("12"), Assessment::efficient);
  EXPECT_EQ(assessment("9000"), Assessment::costly);
}

TEST(Trace, RefusesWhatItCannotReadAndSaysWhy) {
  const std::string call = remote_call(1, 1, "exec P");
  std::string deep = "<events>";
  for (int level = 0; level < kMostXmlDepth; ++level) deep += "<a>";
  for (int level = 0; level < kMostXmlDepth; ++level) deep += "</a>";
  EXPECT_THAT(why_refused(deep + "</events>"), HasSubstr("at most 1,000 deep"));
  EXPECT_THAT(
      why_refused("<!DOCTYPE e [<!ENTITY x SYSTEM 'made-up.txt'>]>\n" + remote_call(1, 1, "&x;")),
      HasSubstr("t.xml:1: XML with a DOCTYPE"));
  EXPECT_THAT(why_refused(call + call.substr(0, 100)),
              AllOf(HasSubstr("t.xml:2: the XML is cut off"), HasSubstr("-y 0")));
  EXPECT_THAT(why_refused(call + replace_all_copy(call, "1000000", "1.000.000")),
              HasSubstr("t.xml:2: duration should be"));
  EXPECT_THAT(why_refused(replace_all_copy(call, "2024-03-14", "03/14/2024")),
              HasSubstr("is not a time"));
  EXPECT_THAT(why_refused("<RingBufferTarget/>"), HasSubstr("has no calls"));
  EXPECT_THAT(why_refused("Z7\xAB\xEF\0\0"s, "renamed"), HasSubstr("fn_xe_file_target_read_file"));
  EXPECT_THAT(why_refused("\xFF\xFE\x90\x02\x09\0\0\0\x00\xD8"s, "a.trc"),
              HasSubstr("Trace XML File"));
  EXPECT_THAT(why_refused("\x01\0\x02"s, "HpcScheduler_000012.bin"),
              HasSubstr("hpctrace parselog"));
  std::istringstream bytes(call);
  EXPECT_THAT(tests::refusal_of([&] { logs::record_log(bytes); }),
              HasSubstr("only `headroom digest`"));
}

TEST(Trace, IsNotSeenInAServersLogThatQuotesOne) {
  EXPECT_EQ(digest_of("<ops@db> LOG:  duration: 1.0 ms  statement: SELECT '<event name=\"a\">\n"
                      "\t<event name=\"attention\">'\n")
                .files.at(0)
                .format,
            "stderr");
}

}  // namespace
}  // namespace headroom::sqlserver
