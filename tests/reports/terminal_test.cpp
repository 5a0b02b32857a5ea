#include <algorithm>

#include <gmock/gmock.h>

#include "base/text.h"
#include "model/caveats.h"
#include "reports/reports.h"
#include "tests/reports/stored.h"

namespace headroom::reports {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

std::string shown(const Report& report) { return terminal(report, "out", {.width = 140}); }

TEST(Terminal, TuneGivesTheVerdictTheChangesByGainAndTheNextStep) {
  const std::string text = shown(tune_report());
  EXPECT_THAT(text,
              HasSubstr("2 verified changes to apply, cutting buffers for each operation by 96%"));
  EXPECT_THAT(text, ContainsRegex("1. Index tasks.*2,200 → 52.*2. Raise the.*3. Rebuild.*4. Drop"));
  EXPECT_THAT(text, Not(HasSubstr("May the database move")));
  EXPECT_THAT(text, HasSubstr("1 change that did not help"));
  EXPECT_THAT(text, EndsWith("psql -v ON_ERROR_STOP=1 -d STORE -f out/apply.sql\n"));
}

TEST(Terminal, TuneDoesNotCallAStoreHealthyWhenTheTimeRanOut) {
  Report report = tune_report();
  report.combined.reset();
  report.findings = {{.rule = "missing-index", .caveats = {std::string(caveats::kOutOfTime)}}};
  EXPECT_THAT(shown(report), HasSubstr("The time ran out before 1 change could be tried"));
}

TEST(Terminal, StressGivesOperationsWaitsFaultsAndChecks) {
  const std::string text = shown(stress_report());
  EXPECT_THAT(text, HasSubstr("812 operations a second"));
  EXPECT_THAT(text,
              ContainsRegex("\nclaim +4,000 +0 +16.9 ms +36.5 ms +53.7 ms +79 ms +0 +8 +0\n"));
  EXPECT_THAT(text, HasSubstr("add-tasks: timeout × 8"));
  EXPECT_THAT(text, HasSubstr("p95 ≤ 5 s: missed"));
  EXPECT_THAT(text, HasSubstr("recovered in 1.6 s"));
  EXPECT_THAT(text, ContainsRegex("claim.p99<500ms +met"));
  EXPECT_THAT(text, HasSubstr("none violated"));
  EXPECT_THAT(text, HasSubstr("load generator was not the limit"));
}

TEST(Terminal, TraceGivesArrivalsSizesAndOutcomes) {
  const std::string text = shown(trace_report());
  EXPECT_THAT(text, HasSubstr("1,000 jobs with 4,300 tasks, submitted over 10 days. 988 can"));
  EXPECT_THAT(text, HasSubstr("from 2023-11-14 to 2023-11-24"));
  EXPECT_THAT(text, HasSubstr("12 jobs in a second"));
  EXPECT_THAT(text, ContainsRegex("failed +60 +6%"));
  EXPECT_THAT(text, ContainsRegex("no run time +12"));
  EXPECT_THAT(text, EndsWith("--scenario out/scenario.toml\n"));
}

void expect_one_screen(const Report& report, TerminalStyle style) {
  const std::string text = terminal(report, "out", style);
  EXPECT_LE(std::ranges::count(text, '\n'), style.height);
  EXPECT_THAT(text, HasSubstr("more in the report"));
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line) && !line.starts_with("Next: ");) {
    EXPECT_EQ(shortened(line, style.width), line);
  }
}

TEST(Terminal, ALargeReportStillFitsOneScreen) {
  Report tune = tune_report();
  tune.findings.at(1).action = std::string(500, 'x');
  for (std::size_t at = 0; at < 200; ++at) tune.findings.push_back(tune.findings.at(at));
  Report stress = stress_report();
  auto& operations = stress.run->operations;
  operations.insert(operations.begin(), 200, {.name = std::string(200, 'y')});
  for (const int width : {60, 80, 200}) {
    expect_one_screen(tune, {.width = width});
    expect_one_screen(stress, {.width = width});
  }
  EXPECT_THAT(shown(stress), ContainsRegex("\nadd-tasks +120 +2 "));
}

TEST(Terminal, UsesColourOnlyWhenAsked) {
  EXPECT_THAT(shown(tune_report()), Not(HasSubstr("\x1b")));
  EXPECT_THAT(terminal(tune_report(), "out", {.colour = true}), HasSubstr("\x1b[32mverified"));
}

TEST(Terminal, QuotesAPathForTheShell) {
  EXPECT_THAT(terminal(tune_report(), "it's  here/", {}),
              EndsWith("-f 'it'\\''s  here/apply.sql'\n"));
}

}  // namespace
}  // namespace headroom::reports
