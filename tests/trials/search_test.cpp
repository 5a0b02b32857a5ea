#include <gmock/gmock.h>

#include "tests/trials/scripted.h"

namespace headroom::trials::scripted {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Searching : public testing::Test {
 protected:
  // Proposes these on the store as given, and nothing afterwards.
  void propose(std::vector<Proposal> proposals) {
    world_.proposals = [this, proposals = std::move(proposals)](const Indexes& has) {
      return has == world_.given ? proposals : std::vector<Proposal>();
    };
  }

  // Each statement takes 1,000 buffers, or 10 with the index of its own name.
  void scan_without_own_index(std::vector<std::string> statements) {
    world_.buffers = [statements = std::move(statements)](const Indexes& has) {
      Buffers buffers;
      for (const std::string& name : statements) buffers[name] = has.contains(name) ? 10 : 1000;
      return buffers;
    };
  }

  // As many as `count`, each too small for a trial of its own.
  std::vector<std::string> propose_small(int count) {
    std::vector<std::string> names;
    std::vector<Proposal> proposals;
    for (int n = 0; n < count; ++n) {
      names.push_back({'s', static_cast<char>('a' + n / 26), static_cast<char>('a' + n % 26)});
      proposals.push_back(proposal(names.back(), {creating(names.back())}, 0.02));
    }
    propose(proposals);
    scan_without_own_index(names);
    return names;
  }

  World world_;
};

TEST_F(Searching, RunsTheLoadOnlyForTheOptionsThatSampleCallsFavour) {
  scan_without_own_index({"a"});
  world_.has_samples = true;
  propose({proposal("a", {creating("b"), creating("c"), creating("d"), creating("e"), creating("f"),
                          creating("a")})});
  EXPECT_THAT(applied(world_.tune()), ElementsAre("+a"));
  EXPECT_EQ(world_.runs, 6);
}

TEST_F(Searching, SaysNothingOfAGuessThatSampleCallsDoNotBearOut) {
  scan_without_own_index({"a"});
  world_.has_samples = true;
  Proposal guess = proposal("a", {creating("b")});
  guess.is_a_guess = true;
  propose({guess});
  EXPECT_THAT(world_.tune().findings, IsEmpty());
  EXPECT_EQ(world_.runs, 0);
}

TEST_F(Searching, RefutesAGainInBuffersThatTimeDoesNotFollow) {
  scan_without_own_index({"a"});
  world_.time_follows = false;
  propose({proposal("a", {creating("a")})});
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), IsEmpty());
  EXPECT_EQ(finding_for(report, "a").status, Status::refuted);
  EXPECT_THAT(finding_for(report, "a").trial->reason, HasSubstr("time did not follow"));
}

TEST_F(Searching, VerifiesARewriteOnlyIfItsResultsAreShownToBeTheSame) {
  world_.buffers = [](const Indexes& has) {
    return Buffers{{"a", has.contains("rewritten") ? 10 : 1000}};
  };
  propose({proposal("a", {rewriting("a")})});
  for (const auto& [kind, status] : {std::pair(Sameness::Kind::same, Status::verified),
                                     {Sameness::Kind::differs, Status::refuted},
                                     {Sameness::Kind::unknown, Status::inconclusive}}) {
    world_.sameness = {kind};
    const Report report = world_.tune();
    EXPECT_EQ(finding_for(report, "a").status, status);
    EXPECT_EQ(finding_for(report, "a").in_rewrites, status == Status::verified);
    EXPECT_EQ(report.edits.size(), status == Status::verified ? 1 : 0);
    EXPECT_THAT(applied(report), IsEmpty());
  }
}

TEST_F(Searching, VerifiesAFixInThreePairsAndMeasuresItsTime) {
  scan_without_own_index({"a"});
  propose({proposal("a", {creating("a")})});
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+a"));
  EXPECT_EQ(world_.runs, 6);
  const Finding& finding = finding_for(report, "a");
  EXPECT_DOUBLE_EQ(finding.trial->statement_ms->before, 10);
  EXPECT_DOUBLE_EQ(finding.trial->statement_ms->after, 0.1);
  EXPECT_DOUBLE_EQ(finding.statements[0].relief, 0.99);
  EXPECT_DOUBLE_EQ(report.combined->gain(), 0.99);
  EXPECT_THAT(world_.doubts, IsEmpty());
}

TEST_F(Searching, RefutesAfterOnePairWhatGainsNothing) {
  scan_without_own_index({"a"});
  propose({proposal("a", {creating("useless")})});
  const Report report = world_.tune();
  EXPECT_EQ(finding_for(report, "a").status, Status::refuted);
  EXPECT_EQ(finding_for(report, "a").severity, Severity::note);
  EXPECT_EQ(world_.runs, 2);
}

TEST_F(Searching, RefutesWhatCostsMoreElsewhereThanItSaves) {
  world_.buffers = [](const Indexes& has) {
    return has.empty() ? Buffers{{"a", 100}, {"b", 10}} : Buffers{{"a", 10}, {"b", 200}};
  };
  propose({proposal("a", {creating("a")})});
  EXPECT_THAT(finding_for(world_.tune(), "a").trial->reason, HasSubstr("adds 190 elsewhere"));
}

TEST_F(Searching, JudgesAnIndexByItsStatementAndNotByItsWholeScript) {
  scan_without_own_index({"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"});
  propose({proposal("a", {creating("a")}, 0.1)});
  EXPECT_THAT(applied(world_.tune()), ElementsAre("+a"));
}

TEST_F(Searching, RefutesNothingThatDidNotRun) {
  scan_without_own_index({"a"});
  world_.only_observed = {{"rare", 1e6}};
  propose({proposal("rare", {creating("rare")})});
  const Report report = world_.tune();
  EXPECT_EQ(finding_for(report, "rare").status, Status::inconclusive);
  EXPECT_THAT(finding_for(report, "rare").evidence, Contains(HasSubstr("did not finish")));
}

TEST_F(Searching, VerifiesNoDropWhileAReaderOfTheTableDidNotRun) {
  world_.given = {"old"};
  world_.buffers = [](const Indexes& has) { return Buffers{{"add", has.empty() ? 5 : 10}}; };
  propose({proposal("add", {dropping("old")})});
  EXPECT_THAT(reviewed(world_.tune()), ElementsAre("-old"));
  world_.only_observed = {{"purge", 3}};
  const Report report = world_.tune();
  EXPECT_THAT(reviewed(report), IsEmpty());
  EXPECT_THAT(finding_for(report, "add").trial->reason, HasSubstr("'purge' did not run"));
}

TEST_F(Searching, MeasuresApplySqlWithoutWhatIsLeftForReview) {
  world_.given = {"old"};
  world_.buffers = [](const Indexes& has) {
    return Buffers{{"add", has.contains("old") ? 1000 : 500},
                   {"a", has.contains("a") ? 10 : 1000},
                   {"b", has.contains("b") ? 10 : 1000},
                   {"c", has.contains("c") && !has.contains("old") ? 10 : 1000}};
  };
  world_.proposals = [](const Indexes& has) {
    std::vector<Proposal> next;
    if (has.contains("old")) next.push_back(proposal("add", {dropping("old")}));
    if (!has.contains("a")) next.push_back(proposal("a", {creating("a")}));
    if (has.contains("a") && !has.contains("b")) next.push_back(proposal("b", {creating("b")}));
    if (!has.contains("old") && !has.contains("c")) next.push_back(proposal("c", {creating("c")}));
    return next;
  };
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+a", "+b"));
  EXPECT_THAT(reviewed(report), ElementsAre("-old", "+c"));
  EXPECT_DOUBLE_EQ(report.combined->before, 4000);
  EXPECT_DOUBLE_EQ(report.combined->after, 2020);
  EXPECT_THAT(finding_for(report, "add").risk, HasSubstr("drops old"));
  EXPECT_THAT(finding_for(report, "c").risk, HasSubstr("only with the changes before it"));
}

TEST_F(Searching, TakesTheBestOptionAndDescribesThatOne) {
  world_.buffers = [](const Indexes& has) {
    return Buffers{{"a", has.contains("best") ? 10 : has.contains("fair") ? 300 : 1000}};
  };
  propose({proposal("a", {creating("fair"), creating("best")})});
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+best"));
  EXPECT_EQ(finding_for(report, "a").subject.name, "best");
}

TEST_F(Searching, TakesTheMildestOfOptionsThatDoAboutAsWell) {
  world_.buffers = [](const Indexes& has) {
    return Buffers{{"a", has.contains("mild") ? 103 : has.empty() ? 1000 : 100}};
  };
  propose({proposal("a", {creating("mild"), creating("harsh")})});
  EXPECT_THAT(applied(world_.tune()), ElementsAre("+mild"));
}

TEST_F(Searching, GoesOnAfterTheServerRefusesAnOption) {
  scan_without_own_index({"a"});
  world_.refuses = [](const Indexes& has) { return has.contains("bad"); };
  propose({proposal("a", {creating("bad"), creating("a")})});
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+a"));
  EXPECT_THAT(finding_for(report, "a").caveats, Contains(HasSubstr("refused one option")));
}

TEST_F(Searching, DropsTheIdleIndexOfAChange) {
  scan_without_own_index({"a"});
  propose({proposal("a", {combined({creating("idle"), creating("a"), creating("spare")})})});
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+a"));
  EXPECT_EQ(finding_for(report, "a").action, "Create a.");
}

TEST_F(Searching, KeepsIndexesThatPayOnlyTogether) {
  world_.buffers = [](const Indexes& has) { return Buffers{{"a", has.size() == 2 ? 10 : 1000}}; };
  propose({proposal("a", {combined({creating("left"), creating("right")})})});
  EXPECT_THAT(applied(world_.tune()), ElementsAre("+left\n+right"));
}

TEST_F(Searching, PairsChangesToOneTableThatFellShortAlone) {
  world_.buffers = [](const Indexes& has) {
    return Buffers{{"a", has.size() == 2 ? 10 : 1000}, {"b", 10}};
  };
  propose({proposal("a", {creating("left")}), proposal("b", {creating("right")})});
  EXPECT_THAT(applied(world_.tune()), ElementsAre("+left\n+right"));
}

TEST_F(Searching, LooksAgainWithTheChangesMade) {
  scan_without_own_index({"a", "b"});
  world_.proposals = [](const Indexes& has) {
    if (has.size() == 2) return std::vector<Proposal>();
    const std::string next = has.empty() ? "a" : "b";
    return std::vector{proposal(next, {creating(next)})};
  };
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+a", "+b"));
  EXPECT_DOUBLE_EQ(report.combined->gain(), 0.99);
}

TEST_F(Searching, LetsALaterChangeTakeAnEarlierOnesPlace) {
  world_.buffers = [](const Indexes& has) {
    return Buffers{{"a", has.empty() ? 1000 : 10}, {"b", has.contains("wide") ? 10 : 1000}};
  };
  world_.proposals = [](const Indexes& has) -> std::vector<Proposal> {
    if (has.empty()) return {proposal("a", {creating("narrow")})};
    if (has.contains("wide")) return {};
    Option replacing = creating("wide");
    replacing.change.push_back(dropping("narrow").change[0]);
    return {proposal("b", {replacing})};
  };
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+wide"));
  EXPECT_THAT(finding_for(report, "a").left_out_because, HasSubstr("takes its place"));
}

TEST_F(Searching, LeavesOutWhatAnotherChangeMakesNeedless) {
  world_.buffers = [](const Indexes& has) {
    return Buffers{{"a", has.contains("both") ? 10 : 1000}, {"b", has.empty() ? 1000 : 10}};
  };
  propose({proposal("a", {creating("both")}), proposal("b", {creating("b")})});
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+both"));
  EXPECT_THAT(finding_for(report, "b").left_out_because, HasSubstr("gains too little"));
}

TEST_F(Searching, LeavesOutWhatTheServerRefusesBesideTheOthers) {
  scan_without_own_index({"a", "b", "c"});
  world_.refuses = [](const Indexes& has) { return has.contains("a") && has.contains("b"); };
  propose({proposal("a", {creating("a")}), proposal("b", {creating("b")}),
           proposal("c", {creating("c")})});
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+a", "+c"));
  EXPECT_THAT(finding_for(report, "b").left_out_because, HasSubstr("refused it beside"));
}

// Two of the indexes together mislead the planner about a fourth statement.
TEST_F(Searching, KeepsWhatWasVerifiedWhereTheJointTrialFails) {
  world_.buffers = [](const Indexes& has) {
    return Buffers{{"a", has.contains("a") ? 10 : 3000},
                   {"b", has.contains("b") ? 10 : 2000},
                   {"c", has.contains("c") ? 10 : 1000},
                   {"victim", has.contains("a") && has.contains("b") ? 50'000 : 10}};
  };
  propose({proposal("c", {creating("c")}), proposal("b", {creating("b")}),
           proposal("a", {creating("a")})});
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), ElementsAre("+c", "+a"));
  EXPECT_THAT(finding_for(report, "b").left_out_because, HasSubstr("but adds 49,990 elsewhere"));
  EXPECT_NEAR(report.combined->gain(), 0.66, 0.01);
}

TEST_F(Searching, TriesSmallFaultsInTheSameRuns) {
  propose_small(40);
  const Report report = world_.tune();
  EXPECT_EQ(applied(report).size(), 40U);
  EXPECT_EQ(world_.runs, 6);
  EXPECT_EQ(finding_for(report, "saa").severity, Severity::warning);
  EXPECT_DOUBLE_EQ(report.combined->gain(), 0.99);
}

TEST_F(Searching, LeavesSmallFaultsAloneThatComeToLittle) {
  propose_small(2);
  const Report report = world_.tune();
  EXPECT_EQ(world_.runs, 0);
  EXPECT_EQ(finding_for(report, "saa").severity, Severity::note);
}

TEST_F(Searching, HoldsEachSmallChangeToItsOwnStatement) {
  const std::vector<std::string> names = propose_small(30);
  world_.buffers = [names](const Indexes& has) {
    Buffers buffers;
    for (const std::string& name : names)
      buffers[name] = has.contains(name) && name != "sab" ? 10 : 1000;
    buffers["sac"] = buffers["sad"];
    return buffers;
  };
  world_.idle = {"sac"};
  world_.refuses = [](const Indexes& has) { return has.contains("sae"); };
  const Report report = world_.tune();
  EXPECT_EQ(applied(report).size(), 27U);
  EXPECT_EQ(finding_for(report, "sab").status, Status::refuted);
  EXPECT_THAT(finding_for(report, "sac").trial->reason, HasSubstr("no statement read this one"));
  EXPECT_THAT(finding_for(report, "sae").caveats, Contains(HasSubstr("refused it")));
}

TEST_F(Searching, ChargesEachSmallChangeOnlyItsPartOfWhatWritersPay) {
  const std::vector<std::string> names = propose_small(10);
  world_.buffers = [names](const Indexes& has) {
    Buffers buffers{{"add", 10 + 200 * static_cast<double>(has.size())}};
    for (const std::string& name : names) buffers[name] = has.contains(name) ? 10 : 1000;
    return buffers;
  };
  std::vector<Proposal> proposals = world_.proposals({});
  for (Proposal& one : proposals) one.aim.writers = {"add"};
  propose(proposals);
  EXPECT_EQ(applied(world_.tune()).size(), 10U);
}

TEST_F(Searching, RefutesSmallChangesThatHarmTheLoadTogether) {
  const std::vector<std::string> names = propose_small(10);
  world_.buffers = [names](const Indexes& has) {
    Buffers buffers{{"victim", has.empty() ? 10 : 50'000}};
    for (const std::string& name : names) buffers[name] = has.contains(name) ? 10 : 1000;
    return buffers;
  };
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), IsEmpty());
  EXPECT_THAT(finding_for(report, "saa").trial->reason, HasSubstr("With the other small changes"));
}

TEST_F(Searching, DoubtsWhatTheBudgetDidNotReach) {
  scan_without_own_index({"a"});
  propose({proposal("a", {creating("a")})});
  const Report report = world_.tune(0);
  EXPECT_EQ(finding_for(report, "a").status, Status::predicted);
  EXPECT_THAT(world_.doubts, ElementsAre(HasSubstr("1 change that may help could not be tried")));
  propose_small(10);
  EXPECT_THAT(applied(world_.tune(0)), IsEmpty());
  EXPECT_THAT(world_.doubts, ElementsAre(HasSubstr("10 changes")));
}

TEST_F(Searching, SpendsAShortBudgetOnFinishingOneTrial) {
  scan_without_own_index({"a", "b"});
  propose({proposal("a", {creating("a"), creating("x"), creating("y"), creating("z")}, 0.6),
           proposal("b", {creating("b")}, 0.4)});
  const Report report = world_.tune(8);
  EXPECT_THAT(applied(report), ElementsAre("+a"));
  EXPECT_LE(world_.runs, 8);
  EXPECT_THAT(finding_for(report, "a").caveats, Contains(HasSubstr("Not every option")));
  EXPECT_THAT(finding_for(report, "b").caveats, Contains(HasSubstr("not tried")));
}

TEST_F(Searching, RefutesNoFixWhoseOptionsWereNotAllTried) {
  scan_without_own_index({"a"});
  propose({proposal("a", {creating("x"), creating("y"), creating("z"), creating("a")})});
  EXPECT_EQ(finding_for(world_.tune(8), "a").status, Status::inconclusive);
  EXPECT_EQ(world_.doubts.size(), 1U);
}

TEST_F(Searching, HandsOverNothingOnceInterrupted) {
  scan_without_own_index({"a", "b"});
  propose({proposal("a", {creating("a")}), proposal("b", {creating("b")})});
  world_.interrupt_at = 10;
  const Report report = world_.tune();
  EXPECT_THAT(applied(report), IsEmpty());
  EXPECT_EQ(finding_for(report, "a").status, Status::verified);
  EXPECT_THAT(finding_for(report, "a").left_out_because, HasSubstr("ended before"));
}

}  // namespace
}  // namespace headroom::trials::scripted
