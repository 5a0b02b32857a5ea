#include "analyzer/live/workload.h"

#include <gmock/gmock.h>

#include "analyzer/live/outages.h"

namespace headroom::analyzer {
namespace {

constexpr const char* kLookUp = "SELECT a FROM job WHERE id = 1";

// Of ten seconds in which each of 100 looks saw the session's next call of `seen`, `ms` old. The
// server counted 1,000 look-ups of 0.1 ms.
double uncounted_ms(const std::string& seen, double ms, bool is_one_call = false) {
  Samples samples(Dialect::postgres);
  for (int look = 0; look < 100; ++look) {
    samples.add_look(
        {{.state = is_one_call ? db::LiveSession::State::running : db::LiveSession::State::idle,
          .busy = {.sql = seen},
          .id = "7",
          .call = is_one_call ? "" : std::to_string(look),
          .statement_ms = is_one_call ? ms + 100 * look : ms}});
  }
  Run run{.load = {.seconds = 10}, .activity = {.looks = 100}, .live = std::make_shared<Live>()};
  const std::vector<db::StatementCounters> counted{
      {.sql = kLookUp, .calls = 1000, .work = {.buffers = 4000, .rows = 1000, .server_ms = 100}}};
  run.statements = watched_statements(counted, samples, run, false);
  return run.total_ms() - 100;
}

TEST(UncountedTime, IsNoneWhereTheCountersExplainTheSamples) {
  EXPECT_EQ(uncounted_ms(kLookUp, 2), 0);
  EXPECT_EQ(uncounted_ms("EXECUTE look_up(1)", 2), 0);
  EXPECT_EQ(uncounted_ms("COMMIT", 20), 0);
}

TEST(UncountedTime, IsWhatNoCountedStatementCouldStandFor) {
  EXPECT_GT(uncounted_ms("SELECT a FROM job WHERE owner = 1", 50), 4000);
  EXPECT_GT(uncounted_ms(kLookUp, 50), 4000) << "planning, say";
}

TEST(UncountedTime, OfACallThatHasNotEndedIsNoLongerThanTheWatch) {
  EXPECT_NEAR(uncounted_ms("DELETE FROM job", 36e5, true), 10'000, 1);
  EXPECT_NEAR(uncounted_ms(kLookUp, 36e5, true), 10'000, 200);
}

TEST(WatchedStatements, PairASampleWithTheStartThatMysqlKeptOfIt) {
  std::string start = "SELECT a";
  while (start.size() < 950) start += ", a_column";
  Samples samples(Dialect::mysql);
  for (int look = 0; look < 10; ++look) {
    samples.add_look({{.busy = {.sql = start + ", b FROM job WHERE id = 1"},
                       .id = "7",
                       .call = std::to_string(look),
                       .statement_ms = 200}});
  }
  headroom::Run run{.server = {.dialect = Dialect::mysql}};
  run.load.seconds = 3;
  run.activity.looks = 10;
  run.live = std::make_shared<Live>(Live{.counts = {.rollbacks = 10}});
  const std::vector<Statement> watched = watched_statements(
      {{.sql = start, .calls = 10, .work = {.server_ms = 2900}}}, samples, run, false);
  ASSERT_EQ(watched.size(), 1);
  EXPECT_THAT(watched[0].sql, testing::EndsWith("FROM job WHERE id = $1"));
  EXPECT_THAT(watched[0].errors, testing::IsEmpty());
}

TEST(Outages, AreNotOneQuickFailure) {
  Outages outages;
  outages.note_failure(1, 1.01, "reset");
  outages.note_answer(1.4, 1.41);
  EXPECT_THAT(outages.all(), testing::IsEmpty());
  outages.note_answer(2, 9);
  EXPECT_EQ(outages.all().at(0).seconds, 7);
}

TEST(Outages, IncludeARestartBetweenTwoLooks) {
  Outages outages;
  EXPECT_FALSE(outages.note_uptime(0, 0));
  EXPECT_FALSE(outages.note_uptime(1.05, 1));
  EXPECT_FALSE(outages.note_uptime(60, 59)) << "a late answer";
  EXPECT_TRUE(outages.note_uptime(61, 0.4));
  EXPECT_TRUE(outages.all().at(0).restarted);
}

}  // namespace
}  // namespace headroom::analyzer
