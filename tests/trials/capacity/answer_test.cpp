#include "trials/capacity/answer.h"

#include <gmock/gmock.h>

namespace headroom::trials {
namespace {

using testing::HasSubstr;

// It takes 4 times today's load on 1 GB, and gains 1 GB in 100 days.
Capacity growing_store() {
  return {.search = RateLimit{.rate = 400},
          .limit = Resource::processor,
          .growth = Growth{.sizes = {{0, 1e9}, {1000, 11e9}}},
          .ageing = Ageing{.small_bytes = 1e9, .large_bytes = 2e9, .steady_ms = 1}};
}

constexpr Standing kToday{.today_rate = 100, .peak_rate = 100, .measured_bytes = 1e9};

TEST(Answer, AStatementThatSlowsWithTheStoreSetsTheDate) {
  Capacity capacity = growing_store();
  const Outlook outlook{.horizon_days = 1000};
  EXPECT_EQ(answer_for(capacity, outlook, kToday).holds, true);

  capacity.ageing->slowing = {{"SELECT count(*) FROM job", 1, 2}};
  const Answer answer = answer_for(capacity, outlook, kToday);
  EXPECT_EQ(answer.times_today, 4);
  EXPECT_EQ(answer.basis, Figure::Basis::measured);
  EXPECT_NEAR(answer.days.value_or(0), 600, 2);
  EXPECT_THAT(answer.runs_out_first, HasSubstr("count(*)"));
}

TEST(Answer, ALargerStoreThanWasRunIsProjectedAndNoGrowthIsNoPromise) {
  Capacity capacity = growing_store();
  capacity.ageing->slowing = {{"SELECT count(*) FROM job", 1, 2}};
  capacity.growth->sizes.front().bytes = 3e9;
  const Answer answer = answer_for(capacity, {}, kToday);
  EXPECT_EQ(answer.basis, Figure::Basis::projected);
  EXPECT_NEAR(answer.times_today, 2, 0.01);

  EXPECT_FALSE(answer_for({.search = RateLimit{.rate = 400}}, {}, kToday).holds.has_value());
}

}  // namespace
}  // namespace headroom::trials
