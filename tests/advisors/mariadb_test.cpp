#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "advisors/mariadb/forms.h"
#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Observed on(Dialect dialect, Observed run) {
  run.server.dialect = run.catalog.dialect = dialect;
  run.server.settings = {{"transaction_isolation", "REPEATABLE-READ"}};
  return run;
}

std::vector<std::string> exempt_rules(const Observed& run) {
  std::vector<std::string> rules;
  for (const NotChecked& gap : advise(run).not_checked) {
    if (gap.reason.starts_with("Does not apply")) rules.push_back(gap.rule);
  }
  return rules;
}

// Its one statement takes up to five rows from the head of a queue, and locks them.
Observed polling(std::vector<SizePoint> sizes) {
  Observed run = on(Dialect::mariadb, healthy_run());
  run.statements[0].by_size = std::move(sizes);
  run.statements[0].shape = {
      {{.table = kItem, .filters = {{"state"}}, .limited = true, .locks_rows = true}}};
  return run;
}

TEST(Dialects, ARuleThatDoesNotApplySaysSo) {
  EXPECT_THAT(exempt_rules(healthy_run()), IsEmpty());
  EXPECT_THAT(exempt_rules(on(Dialect::mariadb, healthy_run())),
              ElementsAre("invalid-index", "index-blocks-hot", "unindexed-foreign-key",
                          "autovacuum", "fill-factor"));
  EXPECT_THAT(exempt_rules(on(Dialect::sqlite, healthy_run())), Contains("remote-hosting"));
}

TEST(Dialects, AdviceHoldsNoWordOfAnotherEngine) {
  for (const Observed& run : {healthy_run(), queue_run(), timed_out_run()}) {
    EXPECT_THAT(
        text_of(advise(on(Dialect::mariadb, run))),
        Not(testing::ContainsRegex("PostgreSQL|pg_|psql|[Vv]acuum|PgBouncer|WAL|heap-only")));
  }
}

TEST(GapLocks, APollThatFindsTooFewRowsIsAWarning) {
  const Advice advice = mariadb::lock_contention(polling({{0, 1}}));
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_THAT(text_of(advice), HasSubstr("READ COMMITTED"));
  EXPECT_EQ(worst(mariadb::lock_contention(polling({{5, 1}}))), Severity::note);
}

TEST(GapLocks, KeepQuietAtReadCommitted) {
  Observed run = polling({{0, 1}});
  run.server.settings["transaction_isolation"] = "READ-COMMITTED";
  EXPECT_THAT(mariadb::lock_contention(run).proposals, IsEmpty());
}

TEST(GapLocks, WaitsThatWereSeenAreTriedAndNotBlamedOnRows) {
  Observed run = polling({{0, 1}});
  set_waits(run, WaitKind::lock, 80, 20);
  run.activity.blockings = {{.waiter_sql = "INSERT", .lock = "gap", .samples = 80}};
  run.activity.lock_waits = 500;
  const Advice advice = mariadb::lock_contention(run);
  ASSERT_EQ(advice.proposals.size(), 1);
  EXPECT_EQ(advice.proposals[0].aim.metric, Metric::lock_waits);
  EXPECT_THAT(changes_of(advice), ElementsAre(Change{ReadCommitted{}}));
}

TEST(BufferPool, IsTooSmallOnlyWherePagesAreReadAgain) {
  Observed run = on(Dialect::mariadb, healthy_run());
  run.catalog.tables[0].after.bytes = 1e9;
  run.server.cache_bytes = 128e6;
  run.server.counters = {{"Innodb_buffer_pool_read_requests", 1e6},
                         {"Innodb_buffer_pool_reads", 5e4}};
  EXPECT_THAT(mariadb::server_settings(run).proposals, IsEmpty());
  run.server.counters["Innodb_buffer_pool_reads"] = 2e5;
  EXPECT_EQ(worst(mariadb::server_settings(run)), Severity::warning);
  EXPECT_THAT(text_of(mariadb::server_settings(run)), HasSubstr("innodb_buffer_pool_size = 2048M"));
}

TEST(OnMysql, AdviceUsesItsOwnSettings) {
  Observed run = on(Dialect::mysql, timed_out_run());
  run.server.is_private = false;
  run.server.settings["innodb_redo_log_capacity"] = "104857600";
  run.server.counters = {{"Innodb_os_log_written", 1e6 * run.load.seconds}};
  run.activity.oldest_snapshot = {.age_ms = 9000, .transactions_behind = 5000, .share_of_run = 1};
  EXPECT_THAT(
      text_of(advise(run)),
      testing::AllOf(HasSubstr("SET PERSIST innodb_redo_log_capacity = 512 * 1024 * 1024;"),
                     HasSubstr("max_execution_time"), HasSubstr("wait_timeout = 60"),
                     Not(testing::ContainsRegex(
                         "MariaDB|max_statement_time|idle_transaction_timeout|log_file_size"))));
}

TEST(OldSnapshotInInnodb, IsTriedOnceTheWorkRises) {
  Observed run = on(Dialect::mariadb, healthy_run());
  EXPECT_THAT(mariadb::old_snapshot(run).proposals, IsEmpty());
  run.activity.oldest_snapshot = {.age_ms = 9000, .transactions_behind = 5000, .share_of_run = 1};
  run.work_trend = {10, 20, 30};
  EXPECT_THAT(changes_of(mariadb::old_snapshot(run)), ElementsAre(Change{EndHeldTransactions{}}));
}

}  // namespace
}  // namespace headroom::advisors::samples
