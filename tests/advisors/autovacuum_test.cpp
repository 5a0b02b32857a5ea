#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;
using testing::Not;

Observed slowing_queue() {
  Observed run = queue_run();
  run.work_trend = {20, 40, 60, 80};
  return run;
}

TEST(Autovacuum, TightensTheTriggerOfAQueueThatSlowsDown) {
  const Advice advice = kAutovacuum.advise(slowing_queue());
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_EQ(changes_of(advice), (std::vector<Change>{{SetAutovacuum{kItem, 1000}, Vacuum{kItem}}}));
}

TEST(Autovacuum, DoesNotSurviveItsOwnFix) {
  Observed run = slowing_queue();
  run.catalog.tables[0].autovacuum = {true, 1000, 0, 50, 0.1};
  EXPECT_EQ(worst(kAutovacuum.advise(run)), Severity::note);
}

TEST(Autovacuum, KeepsQuietWhileDeadRowsCostNothing) {
  EXPECT_EQ(worst(kAutovacuum.advise(queue_run())), Severity::note);
}

TEST(Autovacuum, SeesDeadEntriesInAPlan) {
  Observed run = queue_run();
  run.statements[0].plan->buffers = 600;
  EXPECT_EQ(worst(kAutovacuum.advise(run)), Severity::warning);
  run.statements[0].plan->rows_removed = 5000;  // live rows: a matter for an index
  EXPECT_EQ(worst(kAutovacuum.advise(run)), Severity::note);
}

TEST(Autovacuum, TurnsItBackOn) {
  Observed run = queue_run();
  run.catalog.tables[0].autovacuum = {false, 1000, 0, 50, 0.1};
  EXPECT_EQ(changes_of(kAutovacuum.advise(run)),
            (std::vector<Change>{{SetAutovacuum{kItem}, Vacuum{kItem}, Analyze{kItem}}}));
}

TEST(Autovacuum, LeavesRowsThatASnapshotPinsToThatRule) {
  Observed run = slowing_queue();
  run.activity.oldest_snapshot = {"report", "SELECT $1", 10'000, 900, 1};
  const Advice advice = kAutovacuum.advise(run);
  EXPECT_EQ(worst(advice), Severity::note);
  EXPECT_EQ(advice.not_checked.size(), 1);
}

TEST(Autovacuum, RewritesAHollowTableOnlyIfItIsScannedWhole) {
  Observed run = queue_run();
  run.catalog.tables[0].before.free_share = run.catalog.tables[0].after.free_share = 0.9;
  EXPECT_EQ(worst(kAutovacuum.advise(run)), Severity::note);
  run.statements[0].plan->operation = "Seq Scan";
  EXPECT_EQ(changes_of(kAutovacuum.advise(run)), (std::vector<Change>{{RewriteTable{kItem}}}));
}

TEST(MaintenancePlan, QuotesNamesForSqlTheShellAndCron) {
  Observed run = healthy_run();
  run.catalog.tables[0].name.name = "it's \"5%\"\n";
  EXPECT_THAT(text_of(kAutovacuum.advise(run)),
              HasSubstr(R"(-c 'VACUUM (ANALYZE, SKIP_LOCKED) "public".U&"it'\''s ""5\%""\000A"')"));
}

TEST(MaintenancePlan, RebuildsOnlyIndexesThatThinOut) {
  Observed run = queue_run();
  EXPECT_THAT(text_of(kAutovacuum.advise(run)), Not(HasSubstr("REINDEX")));
  run.catalog.indexes[1].predicate = "state = 'ready'";
  EXPECT_THAT(text_of(kAutovacuum.advise(run)), HasSubstr(R"(CONCURRENTLY "public"."item_state")"));
}

}  // namespace
}  // namespace headroom::advisors::samples
