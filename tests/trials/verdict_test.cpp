#include "trials/search/verdict.h"

#include <gmock/gmock.h>

namespace headroom::trials {
namespace {

using testing::HasSubstr;
using Samples = std::vector<Sample>;

const Aim kClaimBuffers{.operations = {"claim"}};
const Aim kClaimLatency{.metric = Metric::latency, .operations = {"claim"}};

Sample::Op operation(double count, double buffers) {
  return {.ok = count, .ended = count, .mean_ms = 1, .work = Work{.buffers = buffers}};
}

// As many claims as finishes, in a store of 100 MB.
Sample sample(double claim_buffers, double finish_buffers = 20) {
  return {.operations = {{"claim", operation(1000, claim_buffers)},
                         {"finish", operation(1000, finish_buffers)}},
          .store_bytes = 100e6};
}

Samples claims_reading(std::initializer_list<double> buffers) {
  Samples samples;
  for (const double each : buffers) samples.push_back(sample(each));
  return samples;
}

Samples claims_lasting(std::initializer_list<double> times_ms) {
  Samples samples;
  for (const double ms : times_ms)
    samples.emplace_back(sample(100)).operations["claim"].mean_ms = ms;
  return samples;
}

Samples thrice(const Sample& one) { return {one, one, one}; }

// Against claims that read 100 buffers.
Verdict verdict_on(const Samples& after) {
  return judge(kClaimBuffers, thrice(sample(100)), after);
}

TEST(Verdict, VerifiesAGainInEachOfThreePairs) {
  const Verdict verdict = verdict_on(claims_reading({40, 50, 60}));
  EXPECT_EQ(verdict.status, Status::verified);
  EXPECT_EQ(verdict.trial.metric, "buffers for each claim");
  EXPECT_DOUBLE_EQ(verdict.trial.before, 100);
  EXPECT_DOUBLE_EQ(verdict.trial.after, 50);
  EXPECT_EQ(verdict.trial.pairs.size(), 3U);
  EXPECT_THAT(verdict.trial.reason, HasSubstr("40%"));
  EXPECT_DOUBLE_EQ(verdict.share_of_load, 50.0 / 120);
}

TEST(Verdict, NeedsFifteenPercent) {
  EXPECT_EQ(verdict_on(thrice(sample(84.9))).status, Status::verified);
  EXPECT_EQ(verdict_on(thrice(sample(85.1))).status, Status::refuted);
  EXPECT_EQ(verdict_on(thrice(sample(130))).status, Status::refuted);
}

TEST(Verdict, IsInconclusiveWhereThePairsDisagreeWhateverTheirMean) {
  const Verdict verdict = verdict_on(claims_reading({5, 5, 90}));
  EXPECT_EQ(verdict.status, Status::inconclusive);
  EXPECT_THAT(verdict.trial.reason, HasSubstr("2 of 3"));
}

TEST(Verdict, NeverVerifiesOnFewerThanThreePairs) {
  EXPECT_EQ(verdict_on(claims_reading({5})).status, Status::inconclusive);
  EXPECT_EQ(verdict_on(claims_reading({5, 5})).status, Status::inconclusive);
}

TEST(Verdict, IsInconclusiveWhereARunLacksTheAimedOperation) {
  Samples after = thrice(sample(5));
  after[1].operations.erase("claim");
  const Verdict verdict = verdict_on(after);
  EXPECT_EQ(verdict.status, Status::inconclusive);
  EXPECT_TRUE(verdict.trial.pairs.empty());
}

TEST(Verdict, WeighsWorkAddedElsewhereAgainstTheGainAndShowsIt) {
  EXPECT_EQ(verdict_on(thrice(sample(50, 20 + 51))).status, Status::refuted);
  const Verdict cheap = verdict_on(thrice(sample(50, 20 + 10)));
  EXPECT_EQ(cheap.status, Status::verified);
  const auto shown = std::ranges::find_if(
      cheap.trial.effects, [](const Effect& one) { return one.what.starts_with("other work"); });
  ASSERT_NE(shown, cheap.trial.effects.end());
  EXPECT_DOUBLE_EQ(shown->after.mean - shown->before.mean, 5);
}

TEST(Verdict, CountsWalAndVacuumsAsCosts) {
  Sample logs_more = sample(50);
  logs_more.operations["finish"].work->wal_bytes = 51 * 8192;
  EXPECT_EQ(verdict_on(thrice(logs_more)).status, Status::refuted);

  Sample vacuums_more = sample(50);
  vacuums_more.vacuum_work.buffers = 51 * 1000;
  EXPECT_EQ(verdict_on(thrice(vacuums_more)).status, Status::refuted);
}

TEST(Verdict, CountsGrowthOfTheStoreAsACost) {
  Sample larger = sample(70);
  larger.store_bytes = 120e6;
  EXPECT_EQ(verdict_on(thrice(larger)).status, Status::verified);
  larger.store_bytes = 140e6;
  EXPECT_EQ(verdict_on(thrice(larger)).status, Status::refuted);
}

TEST(Verdict, RefutesAChangeUnderWhichAnyOperationFailsMoreOften) {
  Sample failing = sample(5);
  failing.operations["finish"].failed_tries = 30;
  const Verdict verdict = verdict_on(thrice(failing));
  EXPECT_EQ(verdict.status, Status::refuted);
  EXPECT_THAT(verdict.trial.reason, HasSubstr("finish fails more often"));
}

TEST(Verdict, ToleratesAChanceRiseInFailuresThatWereAlreadyThere) {
  Sample before = sample(100);
  Sample after = sample(5);
  before.operations["finish"].failed_tries = 25;
  after.operations["finish"].failed_tries = 30;
  EXPECT_EQ(judge(kClaimBuffers, thrice(before), thrice(after)).status, Status::verified);
}

TEST(Verdict, RefutesAChangeThatBreaksAnInvariantEvenOnce) {
  Samples after = thrice(sample(5));
  after[2].violations = 1;
  EXPECT_EQ(verdict_on(after).status, Status::refuted);
}

TEST(Verdict, HoldsAGainInTimeToTwiceTheSpreadOfRepeats) {
  const Samples after = claims_lasting({5, 5, 5});
  EXPECT_EQ(judge(kClaimLatency, claims_lasting({9, 10, 11}), after).status, Status::verified);
  EXPECT_EQ(judge(kClaimLatency, claims_lasting({8, 10, 12}), after).status, Status::inconclusive);
  EXPECT_EQ(judge(kClaimLatency, claims_lasting({10, 10, 10}), claims_lasting({3, 5, 7})).status,
            Status::inconclusive);
}

TEST(Verdict, JudgesAClientSideChangeByWhatUsersFeel) {
  const Aim aim{.metric = Metric::user_wait, .user_wait = "turn-around"};
  Sample before = sample(100);
  Sample after = sample(1);
  before.user_wait_ms["turn-around"] = after.user_wait_ms["turn-around"] = 900;
  EXPECT_EQ(judge(aim, thrice(before), thrice(after)).status, Status::refuted);
  after.user_wait_ms["turn-around"] = 300;
  EXPECT_EQ(judge(aim, thrice(before), thrice(after)).status, Status::verified);
}

TEST(Verdict, JudgesFailuresByTheirShareOfTries) {
  const Aim aim{.metric = Metric::failures, .operations = {"claim"}};
  Sample failing = sample(100);
  failing.operations["claim"].failed_tries = 250;
  const Verdict verdict = judge(aim, thrice(failing), thrice(sample(100)));
  EXPECT_EQ(verdict.status, Status::verified);
  EXPECT_DOUBLE_EQ(verdict.trial.before, 20);
  EXPECT_EQ(judge(aim, thrice(sample(100)), thrice(sample(100))).status, Status::refuted);
}

TEST(Verdict, TakesAFewFailuresMoreOrLessForChance) {
  const auto failing = [](double tries, double claim_buffers) {
    Sample one = sample(claim_buffers);
    one.operations["claim"].failed_tries = tries;
    return thrice(one);
  };
  EXPECT_EQ(verdict_on(failing(1, 10)).status, Status::verified);
  const Aim aim{.metric = Metric::failures, .operations = {"claim"}};
  EXPECT_EQ(judge(aim, failing(3, 100), failing(1, 100)).status, Status::inconclusive);
}

TEST(Verdict, DoesNotMistakeWorkThatNeverEndsForACure) {
  Sample hanging = sample(10);
  hanging.operations["finish"] = {.cut_off = 1, .ended = 1};
  EXPECT_EQ(verdict_on(thrice(hanging)).status, Status::refuted);

  Sample failing = sample(100);
  failing.operations["claim"].failed_tries = 250;
  Sample patient = sample(100);
  patient.operations["claim"].cut_off = 1;
  EXPECT_EQ(
      judge({.metric = Metric::failures, .operations = {"claim"}}, thrice(failing), thrice(patient))
          .status,
      Status::inconclusive);
}

TEST(Comparison, GivesNoCreditForDoingFewerOfTheCostlyOperations) {
  Sample after = sample(100);
  after.operations["claim"] = operation(10, 100);
  EXPECT_DOUBLE_EQ(compare({}, sample(100), after).gain(), 0);
}

TEST(Comparison, AimsAtTheForegroundAndCountsTheBackgroundAsACost) {
  Sample before = sample(100);
  before.operations["report"] = {.background = true, .ok = 2, .work = Work{.buffers = 1000}};
  Sample after = before;
  after.operations["report"].work->buffers = 4000;
  const Comparison pair = compare({}, before, after);
  EXPECT_DOUBLE_EQ(pair.metric.value().after, 60);
  EXPECT_DOUBLE_EQ(pair.buffers_added(), 3);
}

TEST(Comparison, ANearMissEarnsTheRestOfATrial) {
  EXPECT_TRUE(is_promising(compare(kClaimBuffers, sample(100), sample(88))));
  EXPECT_FALSE(is_promising(compare(kClaimBuffers, sample(100), sample(95))));
}

TEST(Fading, IsASteadyFallOfATenth) {
  EXPECT_TRUE(is_fading({100, 95, 89}));
  EXPECT_FALSE(is_fading({100, 96, 92}));
  EXPECT_FALSE(is_fading({100, 60, 100, 60, 85}));
  EXPECT_FALSE(is_fading({80, 90, 100}));
  EXPECT_FALSE(is_fading({100}));
}

TEST(Fading, KeepsOnlyAGainThatOutlastsIt) {
  const auto status_given = [](const std::vector<double>& unchanged_trend) {
    Verdict verdict = verdict_on(thrice(sample(20)));  // from 60 to 20 buffers for each operation
    discount_fading(verdict, unchanged_trend);
    return verdict.status;
  };
  EXPECT_EQ(status_given({60, 52, 50, 50, 50, 50}), Status::verified);
  EXPECT_EQ(status_given({60, 56, 52, 48, 44, 40}), Status::inconclusive);
  EXPECT_EQ(status_given({60, 30, 21, 21, 21, 21}), Status::refuted);
}

}  // namespace
}  // namespace headroom::trials
