#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;

std::string answer(const Observed& run) {
  return kFilePlacement.advise(run).proposals.at(0).finding.summary;
}

TEST(FilePlacement, PartsTheLogOnlyFromDataThatCompetesWithIt) {
  Observed run = healthy_run();
  EXPECT_THAT(answer(run), HasSubstr("No: sessions hardly wait"));
  set_waits(run, WaitKind::data_io, 100, 100);
  EXPECT_THAT(answer(run), HasSubstr("more memory"));
  set_waits(run, WaitKind::log_flush, 100, 100);
  EXPECT_THAT(answer(run), HasSubstr("nothing competes"));
  run.activity.waits.push_back({WaitKind::data_io, "DataFileRead", 100});
  EXPECT_THAT(answer(run), HasSubstr("Yes for the log"));
}

TEST(FilePlacement, WarnsOfASlowDiskOnlyOnTheUsersServer) {
  Observed run = healthy_run();
  run.connection->flush_ms = 15;
  set_waits(run, WaitKind::log_flush, 300, 100);
  EXPECT_EQ(worst(kFilePlacement.advise(run)), Severity::note);
  run.server.is_private = false;
  EXPECT_EQ(worst(kFilePlacement.advise(run)), Severity::warning);
}

TEST(FilePlacement, GivesNoAnswerWithoutSamples) {
  Observed run = healthy_run();
  run.activity = {};
  EXPECT_THAT(answer(run), HasSubstr("too short"));
}

}  // namespace
}  // namespace headroom::advisors::samples
