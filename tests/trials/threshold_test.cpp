#include "trials/threshold.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"

namespace headroom::trials {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Threshold parse(std::string_view text) {
  return parse_threshold(text, {"claim", "finish", "purge", "report.v2"}, {"validation"});
}

std::string refusal(std::string_view text) {
  return tests::refusal_of([&] { parse(text); });
}

// Ten seconds. Claims took 1, 2, ... 100 ms, and no purge ran.
Run ten_seconds() {
  Run run{.load = {.seconds = 10},
          .operations = {{.name = "claim",
                          .ok = 95,
                          .failed = 5,
                          .errors = {{FailureKind::timeout, 4}, {FailureKind::deadlock, 3}}},
                         {.name = "finish", .ok = 55},
                         {.name = "report.v2", .background = true, .ok = 7, .failed = 7}},
          .user_waits = {{.name = "validation"}}};
  for (int ms = 1; ms <= 100; ++ms) run.operations[0].latency_ms.record(ms);
  run.user_waits[0].ms.record(2500);
  return run;
}

bool passes(std::string_view text) { return check(parse(text), ten_seconds()).passed; }

TEST(Threshold, ReadsSubjectFigureSignAndUnit) {
  const Threshold threshold = parse(" report.v2.P99 >= 1.5s ");
  EXPECT_EQ(threshold.subject, "report.v2");
  EXPECT_EQ(threshold.metric, "p99");
  EXPECT_FALSE(threshold.is_upper);
  EXPECT_FALSE(threshold.is_strict);
  EXPECT_DOUBLE_EQ(threshold.limit, 1500);
  EXPECT_EQ(parse("failed<1").subject, "load");
}

TEST(Threshold, SaysWhatIsWrongWithABadOne) {
  EXPECT_THAT(refusal("claim.p99"), HasSubstr("expected a comparison"));
  EXPECT_THAT(refusal("clam.p99<1ms"), AllOf(HasSubstr("no operation 'clam'"), HasSubstr("claim")));
  EXPECT_THAT(refusal("claim.p98<1ms"), HasSubstr("no figure 'p98'"));
  EXPECT_THAT(refusal("claim.p99<50"), HasSubstr("50ms"));
  EXPECT_THAT(refusal("validation.failed<1"), HasSubstr("no figure 'failed'"));
  for (const char* text : {"", "<", "claim.p99<", "claim.ok<many", "claim.ok<<3", "claim.ok<3ms"}) {
    EXPECT_THAT(refusal(text), HasSubstr("--threshold")) << text;
  }
}

TEST(Threshold, HoldsEachFigureToItsLimit) {
  for (const char* text :
       {"claim.p50<52ms", "claim.p99>97ms", "claim.max<=100ms", "claim.mean<51ms",
        "claim.failed<=5", "claim.timeouts>=4", "claim.deadlocks<4", "claim.errors>6",
        "claim.failure_rate<6%", "claim.per_second>9", "validation.p95>2s"}) {
    EXPECT_TRUE(passes(text)) << text;
  }
  for (const char* text :
       {"claim.p50<48ms", "claim.p99<97ms", "claim.max<100ms", "claim.mean<50ms", "claim.failed<5",
        "claim.timeouts>4", "claim.deadlocks<3", "claim.errors>7", "claim.failure_rate<4%",
        "claim.per_second>10", "validation.p95<2s"}) {
    EXPECT_FALSE(passes(text)) << text;
  }
}

TEST(Threshold, TheLoadIsEveryForegroundOperation) {
  EXPECT_EQ(check(parse("load.ok>0"), ten_seconds()).measured, "150");
  EXPECT_EQ(check(parse("load.failed<1"), ten_seconds()).measured, "5");
}

TEST(Threshold, WhatNeverRanDoesNotPass) {
  EXPECT_FALSE(passes("purge.p99<1h"));
  EXPECT_FALSE(passes("purge.ok>0"));
  EXPECT_FALSE(passes("purge.failed<1"));
}

}  // namespace
}  // namespace headroom::trials
