#include <gmock/gmock.h>

#include "advisors/live/causes.h"
#include "advisors/live/diagnosis.h"
#include "advisors/live/forms.h"
#include "tests/advisors/runs.h"

namespace headroom::advisors::live {
namespace {

using samples::Observed;
using testing::ElementsAre;
using testing::IsEmpty;
using State = FollowUp::State;

Observed watched_run() {
  Observed run = samples::healthy_run();
  run.live = std::make_shared<Live>();
  return run;
}

Proposal about(const std::string& statement, const std::string& rule,
               Severity severity = Severity::warning) {
  return {.finding = {.rule = rule,
                      .severity = severity,
                      .subject = {About::table, "item"},
                      .statements = {{statement, 1}}},
          .aim = {.statements = std::vector(statement.empty() ? 0 : 1, statement)}};
}

std::vector<std::string> outline(const std::vector<Finding>& findings) {
  std::vector<std::string> lines;
  lines.reserve(findings.size());
  for (const Finding& one : findings)
    lines.push_back(one.caused_by.empty() ? one.rule : one.rule + " from " + one.caused_by);
  return lines;
}

TEST(Causes, ComeBeforeTheirSymptomsAndAreAsGraveAsTheWorst) {
  const std::vector<Finding> findings =
      causes_first({about("claim", "retry-storm", Severity::critical), about("claim", "timeout"),
                    about("purge", "timeout"), about("claim", "missing-index")},
                   watched_run());
  EXPECT_THAT(outline(findings), ElementsAre("missing-index", "timeout from missing-index: item",
                                             "retry-storm from timeout: item", "timeout"));
  EXPECT_EQ(findings.front().severity, Severity::critical);
  EXPECT_EQ(findings.back().severity, Severity::warning);
}

TEST(Causes, ANoteCausesNothing) {
  EXPECT_THAT(outline(causes_first(
                  {about("claim", "missing-index", Severity::note), about("claim", "timeout")},
                  watched_run())),
              ElementsAre("timeout", "missing-index"));
}

TEST(Causes, LaggingStatisticsAreANoteWhereAnotherFaultExplainsTheStatement) {
  const auto severity_beside = [](const Proposal& other) {
    std::vector proposals{about("claim", "stale-statistics"), other};
    excuse_statistics(proposals);
    return proposals.front().finding.severity;
  };
  EXPECT_EQ(severity_beside(about("claim", "missing-index")), Severity::note);
  EXPECT_EQ(severity_beside(about("purge", "missing-index")), Severity::warning);
}

TEST(Causes, ASmallFaultIsNotTheCauseOfALargeOne) {
  Proposal snapshot = about("claim", "old-snapshot");
  snapshot.finding.statements[0].relief = 0.2;
  snapshot.finding.saved_share = 0.1;
  Proposal index = about("claim", "missing-index");
  index.finding.saved_share = 0.5;
  EXPECT_THAT(outline(causes_first({snapshot, index}, watched_run())),
              ElementsAre("missing-index", "old-snapshot"));
}

// A queue of 300,000 rows in 10,000 pages, whose claim has an index. 10,000 rows are dead.
Observed queue_whose_claim_takes(double buffers) {
  Observed run = samples::queue_run();
  run.live = std::make_shared<Live>();
  run.operations.clear();
  run.work_trend.clear();
  Table& table = run.catalog.tables[0];
  table.before = table.after = {.bytes = 8.2e7, .rows = 3e5, .dead_rows = 1e4};
  table.rows_changed_since_analyze = 1e4;
  run.catalog.indexes[1].keys.push_back({.column = "id"});
  run.catalog.indexes[1].columns.emplace_back("id");
  Statement& claim = run.statements[0];
  claim.plan.reset();
  claim.latency_ms = {};
  claim.work = {.buffers = 1000 * buffers, .rows = 1000, .server_ms = buffers};
  return run;
}

Report diagnosis_of(Observed run, const PlannerOpinion& opinion = {.why_not = "there is none"}) {
  Report report{.run = std::move(run)};
  diagnose(report, nullptr,
           {[](const Change&) { return ChangeSql{}; },
            [&](const auto&, const auto&) { return opinion; }});
  return report;
}

std::vector<std::string> faults_in(const Report& report) {
  std::vector<Finding> faults = report.findings;
  std::erase_if(faults, [](const Finding& one) { return one.severity == Severity::note; });
  return outline(faults);
}

TEST(Diagnosis, BlamesDeadRowsOnlyForWhatTheyCanExplain) {
  const Report small = diagnosis_of(queue_whose_claim_takes(600));
  EXPECT_THAT(faults_in(small), ElementsAre("autovacuum"));
  EXPECT_GT(small.findings.front().saved_share, 0.9);

  const Report large = diagnosis_of(queue_whose_claim_takes(130'000));
  EXPECT_THAT(faults_in(large), ElementsAre("costly-statement"));
  EXPECT_EQ(large.inspection->outcome, Inspection::Outcome::faults);
}

TEST(Diagnosis, DoesNotWarnOfDeadRowsInFrontOfAStatementThatTakesLittleTime) {
  Observed run = queue_whose_claim_takes(600);
  Statement other = samples::healthy_run().statements[0];
  other.calls = 500'000;
  other.work = {.buffers = 3e6, .rows = 5e5, .server_ms = 1e5};
  run.statements.push_back(other);
  const Report report = diagnosis_of(run);
  EXPECT_THAT(faults_in(report), IsEmpty());
}

TEST(Diagnosis, AdvisesNoIndexThatThePlannerWouldNotUse) {
  Observed run = queue_whose_claim_takes(5000);
  run.statements[0].shape->accesses = {
      {.table = samples::kItem, .filters = {{.column = "seen_at"}}}};
  run.statements[0].sql = "SELECT * FROM item WHERE seen_at = $1";
  const auto evidence = [&](const PlannerOpinion& opinion) {
    return diagnosis_of(run, opinion).findings.front().evidence;
  };
  EXPECT_THAT(evidence({true, 900, 8}),
              testing::Contains(testing::HasSubstr("falls from 900 to 8")));
  EXPECT_THAT(evidence({.why_not = "it is away"}),
              testing::Contains(testing::HasSubstr("not checked with the planner: it is away")));
  EXPECT_THAT(faults_in(diagnosis_of(run, {false, 900, 900})), ElementsAre("costly-statement"));
}

TEST(Diagnosis, DoesNotAdviseTheKeysOfAnIndexInAnotherOrder) {
  Observed run = queue_whose_claim_takes(5000);
  run.statements[0].shape->accesses = {
      {.table = samples::kItem, .filters = {{.column = "seen_at"}, {.column = "state"}}}};
  EXPECT_THAT(faults_in(diagnosis_of(run)), ElementsAre("missing-index"));
  for (const auto& [first, second] :
       {std::pair("seen_at", "state"), std::pair("state", "seen_at")}) {
    Index& passed_over = run.catalog.indexes[1];
    passed_over.keys = {{.column = first}, {.column = second}};
    passed_over.columns = {first, second};
    passed_over.scans = 0;
    EXPECT_THAT(faults_in(diagnosis_of(run)), ElementsAre("costly-statement")) << first;
  }
}

TEST(Diagnosis, BlamesStatisticsAfterABurstButNotUnderSteadyChurn) {
  Observed run = queue_whose_claim_takes(5000);
  EXPECT_THAT(faults_in(diagnosis_of(run)), ElementsAre("costly-statement"));
  run.catalog.tables[0].activity.updates = 0;
  EXPECT_THAT(faults_in(diagnosis_of(run)), ElementsAre("stale-statistics"));
}

TEST(Diagnosis, JudgesAStatementThatWasNotParsed) {
  Observed run = queue_whose_claim_takes(5000);
  run.statements[0].shape.reset();
  const Report report = diagnosis_of(run);
  EXPECT_THAT(faults_in(report), ElementsAre("costly-statement"));
  for (const char* rule : {"missing-index", "autovacuum", "stale-statistics", "history-growth"})
    EXPECT_EQ(std::ranges::count(report.inspection->ruled_out, rule, &RuledOut::rule), 0) << rule;
}

std::vector<State> states_since(const Report& before, const Report& now) {
  std::vector<State> states;
  for (const FollowUp& one : follow_up(before, now)) states.push_back(one.state);
  return states;
}

TEST(FollowUps, AFaultHasClearedOnlyIfItCouldHaveBeenSeenAgain) {
  const Report before{.findings = {about("claim", "missing-index").finding}};
  EXPECT_THAT(states_since(before, {.run = watched_run()}), ElementsAre(State::cleared));

  Report idle{.run = watched_run()};
  idle.run->statements.clear();
  EXPECT_THAT(states_since(before, idle), ElementsAre(State::unknown));

  const Report blind{.run = watched_run(), .not_checked = {{"missing-index", "No grant."}}};
  EXPECT_THAT(states_since(before, blind), ElementsAre(State::unknown));
}

TEST(FollowUps, AnotherSessionAtTheHeadOfTheChainIsTheSameFault) {
  const auto stalled_by = [](const std::string& session) {
    return Finding{.rule = "lock-contention",
                   .severity = Severity::warning,
                   .subject = {About::session, session}};
  };
  const Report now{.run = watched_run(),
                   .findings = {stalled_by("session 9"), about("claim", "timeout").finding}};
  EXPECT_THAT(states_since({.findings = {stalled_by("session 7")}}, now),
              ElementsAre(State::remains, State::appeared));
}

TEST(Wraparound, GrowsGraverAsTransactionIdsRunOut) {
  const auto at_age = [](double transactions) {
    Observed run = watched_run();
    run.server.counters["transaction_id_age"] = transactions;
    return wraparound(run);
  };
  EXPECT_THAT(at_age(3e8), IsEmpty());
  EXPECT_EQ(at_age(1.2e9).at(0).finding.severity, Severity::warning);
  EXPECT_EQ(at_age(1.9e9).at(0).finding.severity, Severity::critical);
}

TEST(FollowUps, ACostlyStatementHasClearedOnlyOnceItIsSeenToBeCheap) {
  const Report before = diagnosis_of(queue_whose_claim_takes(130'000));
  Observed now = queue_whose_claim_takes(10);
  EXPECT_THAT(states_since(before, diagnosis_of(now)), ElementsAre(State::cleared));
  now.statements[0].sql = "UPDATE item SET state = $1";
  EXPECT_THAT(states_since(before, diagnosis_of(now)), ElementsAre(State::unknown));
}

}  // namespace
}  // namespace headroom::advisors::live
