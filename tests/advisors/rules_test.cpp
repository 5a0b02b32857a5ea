#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::Not;

TEST(Rules, AHealthyStoreDrawsNothingAboveANote) {
  EXPECT_EQ(worst(advise(healthy_run())), Severity::note) << text_of(advise(healthy_run()));
}

TEST(Rules, AnswerEveryQuestionEvenWhereNothingWasMeasured) {
  for (const Observed& run : {healthy_run(), timed_out_run(), Observed{}}) {
    std::vector<std::string> answered;
    for (const Proposal& proposal : advise(run).proposals) {
      if (!proposal.finding.question.empty()) answered.push_back(proposal.finding.rule);
    }
    EXPECT_THAT(answered,
                testing::IsSupersetOf({"fill-factor", "timeout", "connection-pool",
                                       "remote-hosting", "file-placement", "autovacuum"}));
    EXPECT_THAT(text_of(advise(run)), Not(testing::ContainsRegex("unbounded|\\bnan\\b")));
  }
}

TEST(Rules, EachFindingHasASubjectOfItsOwn) {
  for (const Observed& run : {healthy_run(), queue_run(), timed_out_run()}) {
    std::map<std::string, int> seen;
    for (const Proposal& proposal : advise(run).proposals) {
      EXPECT_FALSE(proposal.finding.subject.name.empty()) << proposal.finding.rule;
      EXPECT_NE(proposal.finding.subject.kind, About::unknown) << proposal.finding.rule;
      EXPECT_EQ(++seen[proposal.finding.rule + " " + proposal.finding.subject.name], 1);
    }
  }
}

}  // namespace
}  // namespace headroom::advisors::samples
