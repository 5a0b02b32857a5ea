#include <gmock/gmock.h>
#include <pugixml.hpp>

#include "model/server/scheduler.h"
#include "reports/plots.h"
#include "reports/reports.h"
#include "reports/verdict.h"
#include "tests/reports/stored.h"

namespace headroom::reports {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string without_comments(const std::string& sql) {
  std::string statements;
  std::istringstream lines(sql);
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !line.starts_with("--")) statements += line + '\n';
  }
  return statements;
}

std::string query(const std::string& xml, const char* path) {
  pugi::xml_document document;
  EXPECT_TRUE(document.load_string(xml.c_str()));
  return pugi::xpath_query(path).evaluate_string(document);
}

Report quiet_run(const char* command) { return {.command = command, .run = headroom::Run{}}; }

TEST(Sql, AppliesInOrderAndUndoesLastFirst) {
  Report report;
  report.findings = {{.apply = "A1;\nA2;", .undo = "U2;\nU1;", .in_apply_sql = true},
                     {.status = Status::verified, .apply = "SPARE;", .undo = "SPARE;"},
                     {.apply = "ANALYZE;", .in_apply_sql = true},
                     {.apply = "B  'é';\n", .undo = "V;", .in_apply_sql = true},
                     {.apply = "R;",
                      .undo = "W;",
                      .in_review_sql = true,
                      .risk = "It blocks.",
                      .risk_query = "Q1;\nQ2;"}};
  const std::string stops = "\\set ON_ERROR_STOP on\n";
  EXPECT_EQ(without_comments(apply_sql(report)), stops + "A1;\nA2;\nANALYZE;\nB  'é';\n");
  EXPECT_EQ(without_comments(undo_sql(report)), stops + "W;\nV;\nU2;\nU1;\n");
  EXPECT_EQ(without_comments(review_sql(report)), stops + "R;\n");
  EXPECT_THAT(review_sql(report), testing::ContainsRegex("Risk: It blocks.*Q1;.*Q2;"));

  report.run = headroom::Run{.server = {.dialect = Dialect::sqlserver}};
  EXPECT_THAT(apply_sql(report), testing::HasSubstr("SET XACT_ABORT ON;\n"));
}

TEST(Sql, SaysWhatTheSchedulerDoesToANewIndex) {
  Report report = tune_report();
  report.scheduler = std::make_shared<Scheduler>(
      Scheduler{.name = "Tasker", .notes = {"It drops an index of yours.", "It lags."}});
  report.findings = {{.status = Status::verified, .apply = "A;", .in_apply_sql = true}};
  EXPECT_THAT(apply_sql(report), Not(HasSubstr("It drops")));
  report.findings[0].subject.kind = About::new_index;
  EXPECT_THAT(apply_sql(report), HasSubstr("-- Tasker: It drops an index of yours.\n"));
  EXPECT_THAT(apply_sql(report), Not(HasSubstr("It lags.")));
}

TEST(Sql, WithoutChangesHoldsNoStatement) {
  EXPECT_EQ(apply_sql({}), "-- Headroom: nothing to apply.\n");
  EXPECT_EQ(without_comments(undo_sql({})), "");
}

TEST(Junit, CountsThresholdsAndInvariants) {
  Report report = stress_report();
  EXPECT_EQ(query(junit(report), "count(//failure | //error)"), "0");
  report.thresholds.push_back({"finish.p99<1ms", false, "4.6 ms"});
  report.run->invariants.at(0).violations = 3;
  const std::string xml = junit(report);
  EXPECT_EQ(query(xml, "//testsuite/@tests"), "4");
  EXPECT_EQ(query(xml, "//testsuite/@failures"), "2");
  EXPECT_EQ(query(xml, "//*[@name='finish.p99<1ms']/failure/@message"), "measured: 4.6 ms");
  EXPECT_EQ(query(xml, "//*[@name='no task ran twice']/failure"), "3 violations");
}

TEST(Verdict, IsGoodOnlyForAWholeRunWithoutTrouble) {
  Report tuned = quiet_run("tune");
  EXPECT_NE(verdict_of(tuned).headline.tone, Tone::good);
  tuned.account = {.outcome = Account::Outcome::healthy, .efficient_share = 1};
  EXPECT_EQ(verdict_of(tuned).headline.tone, Tone::good);
  const std::vector<void (*)(Report&)> troubles{
      [](Report& it) { it.partial = "interrupted"; },
      [](Report& it) { it.run->operations = {{.scheduled = 9, .failed = 1}}; },
      [](Report& it) { it.run->operations = {{.scheduled = 9, .skipped = 4}}; },
      [](Report& it) { it.run->load.generator_limit = "it was late"; },
      [](Report& it) { it.run->load.ran_dry_after = 100; },
      [](Report& it) { it.run->load.faults = {{.kind = "restart"}}; },
      [](Report& it) { it.findings = {{.severity = Severity::critical}}; }};
  for (const char* command : {"tune", "stress"}) {
    for (const auto add_trouble : troubles) {
      Report report = quiet_run(command);
      report.account = tuned.account;
      add_trouble(report);
      EXPECT_EQ(verdict_of(report).headline.tone, Tone::warning);
    }
  }
}

TEST(Verdict, LeadsWithWhatFailsTheRun) {
  Report report = tune_report();
  report.run->invariants.at(0).violations = 3;
  report.thresholds.push_back({"x<1", false, "2"});
  EXPECT_THAT(verdict_of(report).headline.words,
              StartsWith("Failed: 3 invariant violations and 1 of 2 thresholds missed."));
}

TEST(Formats, MarkAPartialReportEvenWithoutARun) {
  Report report{.command = "tune", .partial = "interrupted"};
  for (const auto& run : {std::optional<headroom::Run>(), std::optional(headroom::Run{})}) {
    report.run = run;
    for (const std::string& text :
         {terminal(report, "out", {}), markdown(report), html(report), apply_sql(report)}) {
      EXPECT_THAT(text, HasSubstr("Partial report: interrupted"));
      EXPECT_THAT(text, Not(HasSubstr("needs changing")));
    }
    EXPECT_EQ(query(junit(report), "//testsuite/@errors"), "1");
  }
}

TEST(Formats, TheLongFormsTellEverythingAboutAChange) {
  const Report report = tune_report();
  for (const std::string& text : {markdown(report), html(report)}) {
    for (const char* part :
         {"the DBA", "No index fits its filter and order.", "CREATE INDEX CONCURRENTLY tasks_ready",
          "DROP INDEX CONCURRENTLY public.tasks_ready_idx;", "SHARE UPDATE EXCLUSIVE",
          "no longer a heap-only update", "1.3 kB ± 11 B", "2,156", "2,244", "removed 98,000",
          "statement_timeout=10s", "The other changes do not need it.", "Predicted latency"}) {
      EXPECT_THAT(text, HasSubstr(part));
    }
  }
}

TEST(Formats, TheLongFormsTellWhatWasObserved) {
  const Report report = tune_report();
  for (const std::string& text : {markdown(report), html(report)}) {
    for (const char* part :
         {"FOR UPDATE SKIP LOCKED", "canceling statement", "88% → 12%",
          "9.4 ms, as long as 188 round trips", "waiting for a lock",
          "One statement could not be parsed.", "shared_buffers", "history.swf"}) {
      EXPECT_THAT(text, HasSubstr(part));
    }
  }
}

TEST(Formats, RefutedAdviceIsNeverAmongTheChanges) {
  Report report = tune_report();
  for (Finding& finding : report.findings) finding.severity = Severity::warning;
  const std::string text = markdown(report);
  const std::size_t refuted = text.find("## Tried and refuted");
  EXPECT_THAT(text.substr(0, refuted), Not(HasSubstr("fillfactor")));
  EXPECT_THAT(text.substr(refuted), ContainsRegex("Refuted: Set the fill.*do not apply it"));
}

TEST(Plots, AHistogramKeepsEverySample) {
  Histogram ms;
  for (const double each : {0.001, 0.5, 0.5, 80.0, 5e5}) ms.record(each);
  const Plot plot = histogram_plot("claim", ms);
  double samples = 0;
  for (const Curve::Point& column : plot.series.at(0).points) samples += column.y;
  EXPECT_EQ(samples, 5);
}

}  // namespace
}  // namespace headroom::reports
