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
  return {.finding = {.rule = rule, .severity = severity, .subject = "item"},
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
    const std::vector<Finding> findings =
        causes_first({about("claim", "stale-statistics"), other}, watched_run());
    return std::ranges::find(findings, "stale-statistics", &Finding::rule)->severity;
  };
  EXPECT_EQ(severity_beside(about("claim", "missing-index")), Severity::note);
  EXPECT_EQ(severity_beside(about("purge", "missing-index")), Severity::warning);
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
    return Finding{.rule = "lock-contention", .severity = Severity::warning, .subject = session};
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

}  // namespace
}  // namespace headroom::advisors::live
