#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;

Observed missing_cache() {
  Observed run = healthy_run();
  run.server.is_private = false;
  run.server.cache_bytes = 8e6;
  run.statements[0].work.buffers_read = 4000;
  set_waits(run, WaitKind::data_io, 100, 100);
  return run;
}

TEST(ServerSettings, WarnsOfACacheWhoseMissesAreWaitedFor) {
  Observed run = missing_cache();
  EXPECT_EQ(worst(kServerSettings.advise(run)), Severity::warning);
  set_waits(run, WaitKind::data_io, 1, 100);
  EXPECT_EQ(worst(kServerSettings.advise(run)), Severity::note);
}

TEST(ServerSettings, KeepsQuietOnACacheThatIsOnlyCold) {
  Observed run = missing_cache();
  run.statements[0].work.buffers_read = 2000;
  EXPECT_TRUE(kServerSettings.advise(run).proposals.empty());
}

TEST(ServerSettings, DoesNotJudgeThePrivateServer) {
  Observed run = missing_cache();
  run.server.is_private = true;
  const Advice advice = kServerSettings.advise(run);
  EXPECT_TRUE(advice.proposals.empty());
  EXPECT_EQ(advice.not_checked.size(), 1);
}

TEST(ServerSettings, WeakerDurabilityIsOnlyEverANote) {
  Observed run = healthy_run();
  run.user_waits = {user_wait(9000, 5000)};
  set_waits(run, WaitKind::log_flush, 900, 100);
  const Advice advice = kServerSettings.advise(run);
  EXPECT_EQ(worst(advice), Severity::note);
  EXPECT_TRUE(changes_of(advice).empty());
  EXPECT_THAT(text_of(advice), HasSubstr("synchronous_commit"));
}

TEST(ServerSettings, SizesTheLogAndTheSortMemory) {
  Observed run = healthy_run();
  run.server.is_private = false;
  run.server.settings = {{"max_wal_size", "1GB"}, {"checkpoint_timeout", "5min"}};
  run.statements[0].work.wal_bytes = 5e7;
  run.statements[0].work.temp_bytes = 6e9;
  EXPECT_THAT(text_of(kServerSettings.advise(run)), HasSubstr("max_wal_size = 5000MB"));
  EXPECT_THAT(text_of(kServerSettings.advise(run)), HasSubstr("work_mem = '20MB'"));
}

TEST(ServerSettings, IsCriticalWhereConnectionsAreRefused) {
  Observed run = healthy_run();
  run.server.is_private = false;
  run.operations[0].failed = 1;
  run.operations[0].first_error = "FATAL: sorry, too many clients already";
  EXPECT_EQ(worst(kServerSettings.advise(run)), Severity::critical);
}

}  // namespace
}  // namespace headroom::advisors::samples
