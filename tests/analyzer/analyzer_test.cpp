#include <gmock/gmock.h>

#include "analyzer/churn.h"
#include "analyzer/sampler.h"
#include "analyzer/statements.h"

namespace headroom::analyzer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

db::StatementCounters counters(std::string sql, std::uint64_t calls, double buffers,
                               bool nested = false) {
  return {.sql = std::move(sql), .nested = nested, .calls = calls, .work = {.buffers = buffers}};
}

SentStatement sent(std::string operation, const std::string& sql, int calls) {
  SentStatement statement{.operation = std::move(operation), .sql = sql, .sample_sql = sql};
  while (calls-- > 0) statement.latency_ms.record(1);
  return statement;
}

std::vector<Operation> claims_and_finishes() {
  return {{.name = "claim", .ok = 10}, {.name = "finish", .ok = 30}, {.name = "purge"}};
}

TEST(CountedBetween, GivesTheRiseAndLeavesOutWhatDidNotRun) {
  const auto counted =
      counted_between({counters("a", 10, 100), counters("idle", 5, 50)},
                      {counters("a", 14, 180), counters("idle", 5, 50), counters("new", 2, 6)});
  ASSERT_EQ(counted.size(), 2U);
  EXPECT_EQ(counted[0].calls, 4U);
  EXPECT_EQ(counted[0].work.buffers, 80);
  EXPECT_EQ(counted[1].sql, "new");
}

TEST(CountedBetween, CountsFromZeroAfterAReset) {
  const auto counted = counted_between({counters("a", 10, 100)}, {counters("a", 3, 30)});
  EXPECT_EQ(counted.at(0).calls, 3U);
  EXPECT_EQ(counted.at(0).work.buffers, 30);
}

TEST(CountedBetween, AddsUpEntriesOfOneTextButKeepsNestedOnesApart) {
  const auto counted =
      counted_between({counters("a", 1, 10)},
                      {counters("a", 2, 20), counters("a", 3, 30), counters("a", 7, 1, true)});
  ASSERT_EQ(counted.size(), 2U);
  EXPECT_EQ(counted[0].calls, 4U);
  EXPECT_EQ(counted[1].calls, 7U);
}

TEST(Classify, JoinsBothViewsWithoutLiteralsAndCostliestFirst) {
  std::vector<Operation> operations = claims_and_finishes();
  const auto classes = classify({sent("claim", "SELECT * FROM t WHERE owner = 'alice'", 10),
                                 sent("finish", "DELETE FROM t WHERE id = $1", 30)},
                                {counters("SELECT * FROM t WHERE owner = $1", 10, 50),
                                 counters("DELETE FROM t WHERE id = $1", 30, 600)},
                                operations, Dialect::postgres);
  ASSERT_EQ(classes.size(), 2U);
  EXPECT_EQ(classes[1].statement.sql, "SELECT * FROM t WHERE owner = $1");
  EXPECT_EQ(classes[1].statement.latency_ms.count(), 10U);
  EXPECT_THAT(classes[1].statement.operations, ElementsAre("claim"));
  EXPECT_DOUBLE_EQ(operations[0].work.value().buffers, 5);
  EXPECT_DOUBLE_EQ(operations[1].work.value().buffers, 20);
  EXPECT_FALSE(operations[2].work) << "what never ran has no figure, rather than zero";
}

TEST(Classify, SharesAStatementsWorkAmongItsSendersByTheirCalls) {
  std::vector<Operation> operations = claims_and_finishes();
  const auto classes = classify({sent("claim", "SELECT 1", 20), sent("finish", "SELECT 2", 30)},
                                {counters("SELECT $1", 50, 500)}, operations, Dialect::postgres);
  EXPECT_EQ(classes.size(), 1U);
  EXPECT_DOUBLE_EQ(operations[0].work.value().buffers, 20);
  EXPECT_DOUBLE_EQ(operations[1].work.value().buffers, 10);
}

TEST(Classify, CountsEveryCommitThatWasSent) {
  std::vector<Operation> operations = claims_and_finishes();
  const auto classes = classify({sent("finish", "COMMIT", 30)}, {counters("COMMIT", 1, 0)},
                                operations, Dialect::postgres);
  EXPECT_EQ(classes.at(0).statement.calls, 30U);
}

TEST(Classify, CountsNestedWorkOnceAndOurOwnVacuumsNever) {
  std::vector<Operation> operations = claims_and_finishes();
  db::StatementCounters vacuum = counters("VACUUM t", 1, 9000);
  vacuum.is_our_vacuum = true;
  const auto classes = classify(
      {sent("claim", "SELECT dequeue()", 10)},
      {counters("SELECT dequeue()", 10, 100), counters("DELETE FROM t", 10, 90, true), vacuum},
      operations, Dialect::postgres);
  ASSERT_EQ(classes.size(), 2U);
  EXPECT_TRUE(classes[1].statement.nested);
  EXPECT_DOUBLE_EQ(operations[0].work.value().buffers, 10);
}

TEST(Classify, GivesThePartsOfACompoundStatementToItsSender) {
  std::vector<Operation> operations = claims_and_finishes();
  classify({sent("claim", "DELETE FROM a; DELETE FROM b", 10), sent("finish", "TABLE c", 30)},
           {counters("DELETE FROM a", 10, 30), counters("DELETE FROM b", 10, 40),
            counters("TABLE c", 30, 30)},
           operations, Dialect::postgres);
  EXPECT_DOUBLE_EQ(operations[0].work.value().buffers, 7);
  EXPECT_DOUBLE_EQ(operations[1].work.value().buffers, 1);
}

TEST(Classify, KeepsAStatementThatAlwaysFailedThoughTheServerNeverCountedIt) {
  std::vector<Operation> operations = claims_and_finishes();
  SentStatement purge = sent("purge", "DELETE FROM t", 0);
  purge.errors[FailureKind::timeout] = 4;
  const auto classes = classify({purge}, {}, operations, Dialect::postgres);
  EXPECT_EQ(timeouts_in(classes.at(0).statement.errors), 4U);
  EXPECT_EQ(classes.at(0).statement.calls, 0U);
}

TEST(AddShapes, LaysANestedStatementAtWritersAndCallersOfTheUsersFunctions) {
  Catalog catalog{.search_path = {"public"}};
  catalog.tables = {{.name = {"public", "t"}, .columns = {{"id", "bigint"}}}};
  const auto callers_beside = [&](const std::string& finish) {
    std::vector<Operation> operations = claims_and_finishes();
    auto classes =
        classify({sent("claim", "SELECT count(*) FROM t", 10), sent("finish", finish, 30)},
                 {counters("SELECT count(*) FROM t", 10, 900), counters(finish, 30, 600),
                  counters("SELECT FROM t FOR KEY SHARE", 30, 90, true)},
                 operations, Dialect::postgres);
    add_shapes(classes, catalog);
    return classes.back().statement.operations;
  };
  EXPECT_THAT(callers_beside("DELETE FROM t"), ElementsAre("finish"));
  EXPECT_THAT(callers_beside("SELECT audit(id) FROM t"), ElementsAre("claim", "finish"));
  catalog.functions = {{.name = {"public", "audit"}}};
  EXPECT_THAT(callers_beside("SELECT audit(id) FROM t"), ElementsAre("finish"));
}

TEST(ActivityTally, RanksWaitsAndMergesBlockingsThatDifferInLiterals) {
  ActivityTally tally(Dialect::postgres);
  for (const std::string id : {"1", "2"}) {
    const std::string sql = "DELETE FROM t WHERE id = " + id;
    tally.add_look({{.wait = {WaitKind::lock, "tuple"}, .blocking = Blocking{sql, sql, true}}});
  }
  tally.add_look({{.wait = {WaitKind::processor, "CPU"}}});
  const Activity activity = tally.activity();
  EXPECT_EQ(activity.looks, 3U);
  EXPECT_EQ(activity.waits.at(0).kind, WaitKind::lock);
  ASSERT_EQ(activity.blockings.size(), 1U);
  EXPECT_EQ(activity.blockings[0].holder_sql, "DELETE FROM t WHERE id = $1");
  EXPECT_EQ(activity.blockings[0].samples, 2U);
  EXPECT_FALSE(activity.oldest_snapshot);
}

TEST(ActivityTally, NamesTheTransactionThatStayedOpenLongest) {
  ActivityTally tally(Dialect::postgres);
  for (int look = 0; look < 10; ++look) {
    std::vector<db::BusySession> sessions{
        {.id = std::to_string(look), .application = "worker", .transactions_behind = 9999}};
    if (look < 8) {
      sessions.push_back({.id = "held",
                          .application = "report",
                          .sql = "SELECT 'alice'",
                          .transactions_behind = 10.0 * (look + 1)});
    }
    tally.add_look(sessions);
  }
  const OldSnapshot oldest = tally.activity().oldest_snapshot.value();
  EXPECT_EQ(oldest.application, "report");
  EXPECT_EQ(oldest.transactions_behind, 80);
  EXPECT_DOUBLE_EQ(oldest.share_of_run, 0.8);
  EXPECT_THAT(oldest.sql, Not(HasSubstr("alice")));
}

// Every size and counter is `level`.
Catalog reading(double level, bool analyzed) {
  return {.tables = {{.name = {"public", "t"},
                      .columns = {{.name = "id", .last_key = level}},
                      .analyzed = analyzed,
                      .after = {.bytes = level},
                      .activity = {.updates = level}}},
          .indexes = {{.name = {"public", "i"},
                       .table = {"public", "t"},
                       .definition = "CREATE INDEX i ON public.t USING btree (id DESC)",
                       .after = {.bytes = level},
                       .scans = level}}};
}

TEST(CatalogBetween, HasSizesAtBothEndsAndActivityBetween) {
  const Catalog catalog = catalog_between(reading(100, false), reading(130, true));
  const Table& table = catalog.tables.at(0);
  EXPECT_EQ(table.before.bytes, 100);
  EXPECT_EQ(table.after.bytes, 130);
  EXPECT_EQ(table.activity.updates, 30);
  EXPECT_EQ(table.columns.at(0).keys_used, 30);
  EXPECT_FALSE(table.analyzed) << "what the planner knew at the start";
  const Index& index = catalog.indexes.at(0);
  EXPECT_EQ(index.before.bytes, 100);
  EXPECT_EQ(index.scans, 30);
  EXPECT_TRUE(index.keys.at(0).descending);
}

TEST(CatalogBetween, SurvivesResetCountersAndNewTables) {
  EXPECT_EQ(catalog_between(reading(100, true), reading(7, true)).tables.at(0).activity.updates, 7);
  EXPECT_EQ(catalog_between({}, reading(7, true)).indexes.at(0).scans, 7);
}

}  // namespace
}  // namespace headroom::analyzer
