#include "advisors/account/account.h"

#include <gmock/gmock.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Outcome = Account::Outcome;

// Beside 1,000 sound updates, which take 20 ms in all.
class Accounting : public testing::Test {
 protected:
  Accounting() { run().statements[0].work.server_ms = 20; }

  Observed& run() { return *report_.run; }

  // `each` is the work of one call.
  Statement& add(const std::string& sql, std::uint64_t calls, Work each) {
    return run().statements.emplace_back(
        Statement{.sql = sql,
                  .operations = {"work"},
                  .calls = calls,
                  .work = each * static_cast<double>(calls),
                  .latency_ms = times(calls, each.server_ms + 0.1),
                  .shape = Shape{{{.table = kItem, .filters = {{.column = "state"}}}}}});
  }

  Statement& add_scan(const std::string& sql = "SELECT id FROM item WHERE state = $1") {
    Statement& scan = add(sql, 1000, {.buffers = 2500, .rows = 1, .server_ms = 8});
    scan.plan = scan_keeping(1);
    return scan;
  }

  static PlanNode scan_keeping(double rows) {
    return {.operation = "Seq Scan",
            .table = kItem,
            .rows = rows,
            .rows_removed = 100'000 - rows,
            .loops = 1,
            .buffers = 2500};
  }

  Statement& add_sum(std::uint64_t calls, double rows_summed) {
    Statement& sum = add("SELECT count(*) FROM item WHERE state = $1", calls,
                         {.buffers = 2500, .rows = 1, .server_ms = 12});
    sum.plan = {.operation = "Aggregate",
                .rows = 1,
                .loops = 1,
                .buffers = 2500,
                .children = {scan_keeping(rows_summed)},
                .adds_up = true};
    return sum;
  }

  void add_fix(Status status, double relief, Severity severity = Severity::warning) {
    report_.findings.push_back({.rule = "missing-index",
                                .severity = severity,
                                .status = status,
                                .action = "Create it.",
                                .statements = {{run().statements.back().sql, relief}}});
    if (status != Status::predicted) report_.findings.back().trial = {.reason = "It gained 1%."};
  }

  Outcome outcome(Predictions predictions = Predictions::need_a_trial) {
    add_account(report_, predictions);
    return report_.account->outcome;
  }

  Assessment last_assessment() { return *run().statements.back().entry.assessment; }
  const std::vector<std::string>& doubts() const { return report_.account->doubts; }

  Report report_{.run = healthy_run()};
};

TEST_F(Accounting, CallsAStoreHealthyWhoseTimeIsAllEfficient) {
  EXPECT_EQ(outcome(), Outcome::healthy);
  EXPECT_DOUBLE_EQ(report_.account->judged_share(), 1);
  EXPECT_THAT(report_.findings, IsEmpty());
}

TEST_F(Accounting, WarnsOfAScanThoughNoRuleFired) {
  add_scan();
  EXPECT_EQ(outcome(), Outcome::faults);
  EXPECT_EQ(last_assessment(), Assessment::costly);
  const Finding& finding = report_.findings.at(0);
  EXPECT_EQ(finding.rule, "costly-statement");
  EXPECT_EQ(finding.severity, Severity::warning);
  EXPECT_THAT(finding.summary, HasSubstr("handles 100,000 rows and 2,500 buffers to return 1 row"));
  EXPECT_THAT(finding.summary, HasSubstr("most of it in the Seq Scan on item."));
  EXPECT_THAT(finding.evidence, Contains(HasSubstr("No fix was tried")));
}

TEST_F(Accounting, SeesRowsThatBuffersDoNotShow) {
  add("SELECT a FROM item", 1000, {.buffers = 37, .rows = 500, .server_ms = 1}).plan = {
      .operation = "Nested Loop", .rows = 500, .rows_removed = 600'000, .loops = 1, .buffers = 37};
  EXPECT_EQ(outcome(), Outcome::faults);
}

TEST_F(Accounting, SeesTimeThatNoCountShows) {
  add("SELECT slow(id) FROM item", 1000, {.buffers = 4, .rows = 1, .server_ms = 30}).plan = {
      .rows = 1, .loops = 1, .buffers = 4, .ms = 28};
  EXPECT_EQ(outcome(), Outcome::faults);
  EXPECT_THAT(report_.findings.at(0).summary, HasSubstr("far longer than its 4 buffers explain"));
}

TEST_F(Accounting, DoesNotBlameAStatementForABusyMachine) {
  add("SELECT a FROM item", 1000, {.buffers = 4, .rows = 1, .server_ms = 30}).plan = {
      .rows = 1, .loops = 1, .buffers = 4, .ms = 0.05};
  EXPECT_EQ(outcome(), Outcome::healthy);
}

TEST_F(Accounting, CannotJudgeTimeThatGoesToWaiting) {
  run().statements[0].work.server_ms = 9000;
  run().statements[0].plan = {.rows = 1, .loops = 1, .buffers = 6, .ms = 0.05};
  set_waits(run(), WaitKind::lock, 40, 60);
  EXPECT_EQ(outcome(), Outcome::unsure);
  EXPECT_THAT(doubts(), ElementsAre(HasSubstr("mostly waits for locks")));
}

TEST_F(Accounting, DistrustsAPlanThatIsUnlikeTheCalls) {
  add_scan().plan = {.operation = "Index Scan", .rows = 1, .loops = 1, .buffers = 3};
  EXPECT_EQ(outcome(), Outcome::faults);
  EXPECT_THAT(report_.findings.at(0).evidence, Contains(HasSubstr("cached plan")));
}

TEST_F(Accounting, JudgesByCountsWithoutAParseOrAPlan) {
  Statement& scan = add_scan();
  scan.shape.reset();
  scan.plan.reset();
  EXPECT_EQ(outcome(), Outcome::faults);
}

TEST_F(Accounting, AllowsARareSumAllTheRowsThatItAddsUp) {
  add_sum(30, 100'000);
  EXPECT_EQ(outcome(), Outcome::healthy);
}

TEST_F(Accounting, AllowsARareSumNoRowsThatItThrowsAway) {
  add_sum(30, 50);
  EXPECT_EQ(outcome(), Outcome::faults);
}

TEST_F(Accounting, WarnsOfASumInEveryTransaction) {
  add_sum(1000, 100'000);
  EXPECT_EQ(outcome(), Outcome::faults);
  EXPECT_THAT(report_.findings.at(0).summary,
              HasSubstr("adds up 100,000 rows again in every call"));
}

TEST_F(Accounting, CannotJudgeAFilteredSumWithoutItsPlan) {
  add_sum(30, 100'000).plan.reset();
  EXPECT_EQ(outcome(), Outcome::unsure);
}

TEST_F(Accounting, LeavesTheFaultStandingWhereItsFixWasRefuted) {
  add_scan();
  add_fix(Status::refuted, 0, Severity::note);
  EXPECT_EQ(outcome(), Outcome::faults);
  EXPECT_EQ(last_assessment(), Assessment::costly);
  EXPECT_THAT(report_.findings.at(1).evidence, Contains("Tried: Create it. It gained 1%."));
}

TEST_F(Accounting, CallsAStatementFixableWhoseFixSavesItsTime) {
  add_scan();
  add_fix(Status::verified, 0.9);
  EXPECT_EQ(outcome(), Outcome::faults);
  EXPECT_EQ(last_assessment(), Assessment::fixable);
  ASSERT_EQ(report_.findings.size(), 1U);
  EXPECT_NEAR(*report_.findings[0].saved_share, 0.9 * 8000 / 8020, 1e-9);
}

TEST_F(Accounting, LeavesAStatementCostlyWhoseFixSavesOnlyBuffers) {
  add_scan();
  add_fix(Status::verified, 0.05);
  outcome();
  EXPECT_EQ(last_assessment(), Assessment::costly);
  EXPECT_THAT(report_.findings.at(1).evidence, Contains(HasSubstr("leaves 95% of")));
}

TEST_F(Accounting, TakesAnUntriedFixOnlyWhereNothingCanBeTried) {
  add_scan();
  add_fix(Status::predicted, 1, Severity::note);
  const Report given = report_;
  outcome(Predictions::need_a_trial);
  EXPECT_EQ(last_assessment(), Assessment::costly);
  report_ = given;
  EXPECT_EQ(outcome(Predictions::stand), Outcome::faults);
  EXPECT_EQ(last_assessment(), Assessment::fixable);
  EXPECT_EQ(report_.findings.at(0).severity, Severity::warning);
}

TEST_F(Accounting, AddsUpSmallFaults) {
  for (int n = 0; n < 240; ++n) add_scan("SELECT id FROM item WHERE c" + std::to_string(n));
  EXPECT_EQ(outcome(), Outcome::faults);
  ASSERT_EQ(report_.findings.size(), 1U);
  EXPECT_THAT(report_.findings[0].summary, HasSubstr("240 statements each do far more work"));
}

TEST_F(Accounting, ExcusesWhatIsTooSmallEvenWithItsLike) {
  add("SELECT a FROM item", 10, {.buffers = 200, .server_ms = 0.5});
  EXPECT_EQ(outcome(), Outcome::healthy);
  EXPECT_THAT(run().statements.back().entry.reason, HasSubstr("too little to matter"));
  for (int n = 0; n < 20; ++n)
    add("SELECT a" + std::to_string(n), 10, {.buffers = 200, .server_ms = 0.5});
  EXPECT_EQ(outcome(), Outcome::faults);
}

TEST_F(Accounting, WeighsAStatementThatWasMadeToRunByTheTrueMix) {
  add("DELETE FROM item WHERE state = $1", 1, {.buffers = 2500, .rows = 1, .server_ms = 8}).weight =
      0.003;
  EXPECT_EQ(outcome(), Outcome::healthy);
}

TEST_F(Accounting, BlamesTheStatementInsideAFunction) {
  add("SELECT take()", 1000, {.buffers = 2510, .rows = 1, .server_ms = 8.1}).shape =
      Shape{.functions = {"take"}};
  add_scan().nested = true;
  EXPECT_EQ(outcome(), Outcome::faults);
  ASSERT_EQ(report_.findings.size(), 1U);
  EXPECT_THAT(report_.findings[0].subject.name, HasSubstr("FROM item"));
  EXPECT_THAT(report_.findings[0].evidence, Contains("It runs inside 'SELECT take()'."));
}

TEST_F(Accounting, AllowsAFunctionTheRowsThatItWrites) {
  add("SELECT purge()", 1000, {.buffers = 3010, .rows = 1, .server_ms = 3}).shape = Shape{};
  Statement& inner = add("DELETE FROM item WHERE id < $1", 1000,
                         {.buffers = 3000, .rows = 1000, .server_ms = 2.9});
  inner.nested = true;
  inner.shape->accesses[0].write = Write::remove;
  EXPECT_EQ(outcome(), Outcome::healthy);
}

TEST_F(Accounting, AllowsAFunctionNoLoopOfLookups) {
  add("SELECT take()", 1000, {.buffers = 8000, .rows = 1, .server_ms = 20}).shape = Shape{};
  add("SELECT a FROM item WHERE id = $1", 2'000'000, {.buffers = 4, .rows = 1, .server_ms = 0.005})
      .nested = true;
  EXPECT_EQ(outcome(), Outcome::faults);
}

TEST_F(Accounting, CannotJudgeAListOfLocksByAPlanTakenAtRest) {
  Statement& page = add("SELECT holder(id) FROM item LIMIT $1", 1000,
                        {.buffers = 14, .rows = 200, .server_ms = 9});
  page.shape = Shape{.functions = {"holder"}};
  page.plan = {.operation = "Limit", .rows = 200, .loops = 1, .buffers = 14, .ms = 3};
  Statement& inner =
      add("SELECT pid FROM pg_locks WHERE objid = $1", 200'000, {.rows = 1, .server_ms = 0.04});
  inner.nested = true;
  inner.shape = Shape{};
  EXPECT_EQ(outcome(), Outcome::unsure);
  EXPECT_THAT(report_.account->doubts, Contains(HasSubstr("reads the server's own state")));
}

TEST_F(Accounting, AddsUpWhatALoopWastesInEachTurn) {
  add("SELECT enqueue()", 100, {.buffers = 330, .rows = 1, .server_ms = 40}).shape = Shape{};
  Statement& inner =
      add("INSERT INTO item VALUES (slow())", 8000, {.buffers = 4, .rows = 1, .server_ms = 0.49});
  inner.nested = true;
  inner.shape->accesses[0].write = Write::insert;
  EXPECT_EQ(outcome(), Outcome::faults);
}

TEST_F(Accounting, CannotJudgeAnUpdateThatMayChangeNothing) {
  const Work each{.buffers = 1800, .rows = 600, .server_ms = 1};
  add("UPDATE item SET result = $1 WHERE state = $2", 1000, each).shape->accesses[0] = {
      .table = kItem,
      .filters = {{"state"}},
      .write = Write::update,
      .columns_written = {"result"}};
  EXPECT_EQ(outcome(), Outcome::unsure);
  run().statements.back().shape->accesses[0].columns_written = {"state"};
  EXPECT_EQ(outcome(), Outcome::healthy);
}

TEST_F(Accounting, TakesTheRowsThatNoPlanShowsFromTheTablesCounters) {
  add("SELECT DISTINCT state FROM item", 1000, {.buffers = 30, .rows = 3, .server_ms = 0.9});
  EXPECT_EQ(outcome(), Outcome::healthy);
  run().catalog.indexes[0].entries_read = 1e7;
  EXPECT_EQ(outcome(), Outcome::faults);
  EXPECT_THAT(report_.findings.at(0).summary, HasSubstr("reads about 9,783 rows to return 3 rows"));
}

TEST_F(Accounting, AllowsALookupForEachKeyThatIsAskedAbout) {
  std::string sql = "SELECT id FROM item WHERE id IN ($1";
  for (int key = 2; key <= 100; ++key) sql += ", $" + std::to_string(key);
  add(sql + ")", 1000, {.buffers = 300, .rows = 2, .server_ms = 0.3});
  EXPECT_EQ(outcome(), Outcome::healthy);
}

TEST_F(Accounting, CannotJudgeARareComputationOrASlightlySlowCall) {
  const Report given = report_;
  for (const auto& [calls, ms] : {std::pair(40, 24.0), std::pair(1000, 1.2)}) {
    report_ = given;
    add("SELECT hash(a) FROM item", calls, {.buffers = 3, .rows = 1, .server_ms = ms}).plan = {
        .rows = 1, .loops = 1, .buffers = 3, .ms = ms};
    EXPECT_EQ(outcome(), Outcome::unsure) << ms;
  }
}

TEST_F(Accounting, TakesNoCountForACountOfZero) {
  add("SELECT a FROM item", 1000, {.server_ms = 8}).counted = false;
  EXPECT_EQ(outcome(), Outcome::unsure);
  EXPECT_LT(report_.account->judged_share(), 0.01);
  EXPECT_THAT(doubts(), ElementsAre(HasSubstr("was not counted by the server")));
}

TEST_F(Accounting, DoubtsAStatementThatWasFarSlowerInTheLog) {
  run().statements[0].logged = {.calls = 1000, .mean_ms = 900};
  EXPECT_EQ(outcome(), Outcome::unsure);
  EXPECT_EQ(last_assessment(), Assessment::unjudged);
}

TEST_F(Accounting, DoubtsASlowStatementOfTheLogThatIsNothingOnThisStore) {
  add("SELECT a FROM item", 3, {.buffers = 3, .rows = 1, .server_ms = 0.01}).logged = {
      .calls = 3, .mean_ms = 900};
  EXPECT_EQ(outcome(), Outcome::unsure);
  EXPECT_THAT(doubts(), ElementsAre(HasSubstr("took 900 ms in the log")));
}

TEST_F(Accounting, DoubtsAStoreWithoutRows) {
  run().catalog.tables[0].before.rows = 0;
  EXPECT_EQ(outcome(), Outcome::unsure);
  EXPECT_THAT(doubts(), ElementsAre(HasSubstr("no rows")));
}

TEST_F(Accounting, DoubtsALoadThatFails) {
  run().operations[0].failed = 100;
  EXPECT_EQ(outcome(), Outcome::unsure);
  EXPECT_THAT(doubts(), ElementsAre(HasSubstr("work failed in 100 of 1,100 transactions")));
}

TEST_F(Accounting, IsNotHealthyWhereAnObjectiveIsMissed) {
  run().user_waits = {user_wait(9000, 5000)};
  EXPECT_EQ(outcome(), Outcome::faults);
}

}  // namespace
}  // namespace headroom::advisors::samples
