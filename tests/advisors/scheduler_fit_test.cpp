#include "advisors/scheduler_fit.h"

#include <gmock/gmock.h>

#include "advisors/snippets.h"

namespace headroom::advisors {
namespace {

Report fitted(Scheduler scheduler, std::vector<Finding> findings) {
  Report report{.scheduler = std::make_shared<Scheduler>(std::move(scheduler)),
                .run = Run{},
                .findings = std::move(findings),
                .combined = Trial{}};
  fit_to_scheduler(report);
  return report;
}

TEST(SchedulerFit, TakesABannedChangeOutOfApplySqlThoughItWasVerified) {
  const Report report =
      fitted({.name = "Tasker", .bans = {{"drop index", "It puts them back."}}},
             {{.status = Status::verified, .apply = "DROP INDEX a;", .in_apply_sql = true},
              {.status = Status::verified, .apply = "ANALYZE t;", .in_apply_sql = true}});
  EXPECT_FALSE(report.findings.at(0).in_apply_sql);
  EXPECT_EQ(report.findings.at(0).apply, "");
  EXPECT_THAT(report.findings.at(0).caveats,
              testing::Contains(testing::HasSubstr("It puts them back.")));
  EXPECT_TRUE(report.findings.at(1).in_apply_sql);
  EXPECT_FALSE(report.combined);
}

TEST(SchedulerFit, LeavesOnlyItsOwnClientAndSettings) {
  const Report report = fitted(
      {.name = "Tasker",
       .client = "SQLAlchemy",
       .settings = {{"Limits", "patience", "tasker.conf", "", {"timeout"}}}},
      {{.rule = "timeout", .snippets = timeout_snippets({1000, 4000, 2000}, Dialect::postgres)}});
  std::vector<std::string> places;
  for (const Snippet& snippet : report.findings.at(0).snippets) places.push_back(snippet.where);
  EXPECT_THAT(places, testing::ElementsAre(testing::StartsWith("PostgreSQL"),
                                           testing::StartsWith("SQLAlchemy"),
                                           "Tasker. Limits: tasker.conf"));
  EXPECT_TRUE(report.combined);
}

}  // namespace
}  // namespace headroom::advisors
