#include <cmath>

#include <gmock/gmock.h>

#include "model/commands/capacity.h"
#include "reports/compare/comparing.h"
#include "reports/formats/chart.h"
#include "reports/plots.h"
#include "reports/presentation.h"
#include "reports/reports.h"
#include "tests/reports/stored.h"

namespace headroom::reports {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// What the templates made, without the style sheet and the scripts.
std::string body_of(const Report& report) {
  const std::string page = html(report);
  const std::size_t start = page.find("<body>");
  return page.substr(start, page.find("<footer") - start);
}

TEST(Html, RefersToNothingOutside) {
  const std::string page = html(tune_report());
  for (const char* reference : {"<script src", "@import", "href=\"http", "sourceMappingURL"}) {
    EXPECT_THAT(page, Not(HasSubstr(reference)));
  }
  EXPECT_THAT(page, HasSubstr("default-src 'none'"));
  EXPECT_THAT(page, HasSubstr("Chart.js Contributors"));
  EXPECT_THAT(html(Report{}), Not(HasSubstr("Chart.js"))) << "it has no chart";
}

// Mustache renders a misspelt key as nothing.
TEST(Html, FillsEverySlotOfItsTemplates) {
  const std::string body = body_of(tune_report());
  EXPECT_THAT(
      body,
      Not(ContainsRegex("=\"\"|:\"|[- #]\">|<(h[1-4]|p|li|dt|dd|code|a|strong)( [^>]*)?></")));
  for (const char* part : {"<canvas", "--share:1.000", "<th>p99</th>", "href=\"#finding-1\""}) {
    EXPECT_THAT(body, HasSubstr(part));
  }
}

TEST(Html, StaysSmallForAnHourWithThousandsOfStatements) {
  Report report = tune_report();
  headroom::Run& run = *report.run;
  run.statements.resize(5'000, run.statements.front());
  run.statements.front().sql.assign(3'000'000, 'x');
  run.catalog.indexes.resize(5'000, run.catalog.indexes.front());
  run.activity.blockings.resize(5'000, {std::string(2'000, 'w'), std::string(2'000, 'h')});
  run.load.timeline.clear();
  for (std::uint64_t at = 0; at < 36'000; ++at) {
    const auto figure = static_cast<double>(at * 7'919 % 1'000 + 1);
    run.load.timeline.push_back({static_cast<double>(at) / 10, figure, figure, figure, at, at});
  }
  const std::string page = html(report);
  EXPECT_LT(page.size(), 2'000'000U);
  EXPECT_THAT(page, HasSubstr("Only the first 300 of 5,000"));
  EXPECT_THAT(page, HasSubstr("cut short"));
}

TEST(FirstScreen, GivesAGainOnlyWhereItWasVerified) {
  Report report = tune_report();
  const Finding verified = report.findings.at(1);
  Finding doubtful = verified;
  doubtful.status = Status::inconclusive;
  doubtful.in_apply_sql = false;
  Finding refuted = doubtful;
  refuted.status = Status::refuted;
  report.findings = {refuted, doubtful, doubtful, doubtful, verified};
  const std::vector<Highlight> highlights = document_of(report).highlights;
  ASSERT_EQ(highlights.size(), 3U);
  EXPECT_EQ(highlights[0].finding, &report.findings.back());
  EXPECT_EQ(highlights[0].figure.words, "-98%");
  EXPECT_EQ(highlights[1].finding, &report.findings[1]);
  EXPECT_EQ(highlights[1].figure.words, "");
}

TEST(FirstScreen, TellsOfRoomOnlyAsFarAsItWasMeasured) {
  Report report = stress_report();
  EXPECT_THAT(document_of(report).headroom.words, HasSubstr("Not measured"));
  report.bottleneck = std::make_shared<Bottleneck>(Bottleneck{.in_use = {{"processor", 0.25}}});
  EXPECT_THAT(document_of(report).headroom.words, HasSubstr("processor 75%"));
  report.bottleneck->reached = true;
  EXPECT_THAT(document_of(report).headroom.words, HasSubstr("None"));
  report.bottleneck->limit = Resource::serial_client;
  EXPECT_THAT(document_of(report).headroom.words, HasSubstr("client set the pace"));
}

TEST(Statements, ShowThePlanAfterTheirCure) {
  Report report = tune_report();
  EXPECT_THAT(markdown(report), Not(HasSubstr("Plan after this change")));
  report.findings.at(1).trial->statement = report.run->statements.front().sql;
  EXPECT_THAT(markdown(report), HasSubstr("Plan after this change"));
}

TEST(Chart, HasALinearAxisThatStartsAtZeroAndHoldsItsMarks) {
  Plot plot = curve_plot({"x", "y", {{1, 100}, {2, 50}}});
  EXPECT_THAT(chart_of(plot).y.ticks, ElementsAre(0, 20, 40, 60, 80, 100));
  EXPECT_THAT(chart_of(plot).x.ticks, ElementsAre(1, 2));
  plot.marks = {{"objective", 450}};
  EXPECT_EQ(chart_of(plot).y.most, 500);
}

TEST(Chart, HasFiniteAxesForASinglePointOrAZeroOnALogarithmicOne) {
  Plot plot = curve_plot({"x", "y", {{0, 0}}});
  for (const bool logarithmic : {false, true}) {
    plot.x.logarithmic = plot.y.logarithmic = logarithmic;
    EXPECT_THAT(settings_of(plot, chart_of(plot)), Not(HasSubstr("null")));
  }
}

TEST(Chart, KeepsPointsThatShareAnX) {
  EXPECT_EQ(chart_of(curve_plot({"x", "y", {{1, 5}, {1, 7}}})).rows.size(), 2U);
}

TEST(Chart, ThinsALongSeriesAndKeepsItsSpikeAndItsGap) {
  Load load;
  for (int second = 1; second <= 50'000; ++second) {
    load.timeline.push_back({static_cast<double>(second), 1, second == 31'337 ? 1000.0 : 10.0});
  }
  load.timeline[777].p50_ms.reset();
  const std::vector<Chart::Row> rows = chart_of(timeline_plots(load).at(1)).rows;
  EXPECT_LT(rows.size(), 600U);
  EXPECT_EQ(std::ranges::count_if(rows, [](const auto& row) { return row.ys[0] == 1000; }), 1);
  EXPECT_EQ(std::ranges::count_if(rows, [](const auto& row) { return std::isnan(*row.ys[0]); }), 1);
}

Report compared(const Report& first, const Report& second) {
  return {.command = "report",
          .side_by_side =
              std::make_shared<SideBySide>(side_by_side({{"a.json", first}, {"b.json", second}}))};
}

std::vector<std::string> differences_in(const Report& report) {
  std::vector<std::string> names;
  for (const SideBySide::Condition& condition : report.side_by_side->conditions) {
    if (condition.differs()) names.push_back(condition.name);
  }
  return names;
}

TEST(SideBySide, WarnsOnlyWhereConditionsDiffer) {
  Report other = stress_report();
  other.run->load.per_second *= 2;
  const Report alike = compared(stress_report(), other);
  EXPECT_THAT(differences_in(alike), IsEmpty());
  EXPECT_THAT(markdown(alike), HasSubstr("B against A: operations a second +100%"));
  EXPECT_THAT(markdown(alike), Not(HasSubstr("differ")));

  other.run->server.durable = false;
  other.run->settings["extra"] = "1";
  other.run->server.settings["shared_buffers"] = "1TB";
  const Report unlike = compared(stress_report(), other);
  EXPECT_THAT(differences_in(unlike),
              ElementsAre("Durability", "Setting extra", "Server setting shared_buffers"));
  for (const std::string& text : {terminal(unlike, "", {}), markdown(unlike), html(unlike)}) {
    EXPECT_THAT(text, ContainsRegex("conditions differ.*Durability"));
  }
}

TEST(SideBySide, TrustsASmallChangeInWorkButNotInTime) {
  Report other = stress_report();
  other.run->load.per_second *= 1.3;
  EXPECT_THAT(document_of(compared(stress_report(), other)).highlights, IsEmpty());
  other.run->statements.front().work.buffers *= 1.3;
  const std::vector<Highlight> highlights =
      document_of(compared(stress_report(), other)).highlights;
  ASSERT_EQ(highlights.size(), 1U);
  EXPECT_EQ(highlights[0].figure.words, "+30%");
  EXPECT_EQ(highlights[0].figure.tone, Tone::bad);
}

TEST(SideBySide, MatchesScorecardsByIdAndLeavesGapsEmpty) {
  const auto with = [](std::vector<Figure> figures) {
    return Report{.scorecard = std::make_shared<Scorecard>(Scorecard{std::move(figures)})};
  };
  const std::string text = markdown(compared(with({{"cpu", "CPU", 8}, {"disk", "Disk", 5}}),
                                             with({{"disk", "Disk"}, {"cpu", "Reworded", 2}})));
  EXPECT_THAT(text, HasSubstr("| CPU | 8 | 2 | -75% |"));
  EXPECT_THAT(text, HasSubstr("| Disk | 5 | – | – |"));
}

TEST(SideBySide, CopesWithAnyPairOfReportsAndWithAnEditedOne) {
  for (const Report& other : {trace_report(), Report{}}) {
    EXPECT_THAT(differences_in(compared(tune_report(), other)), testing::Contains("Command"));
  }
  const Report edited = compared(tune_report(), tune_report());
  edited.side_by_side->sides.resize(5);
  EXPECT_THAT(html(edited), HasSubstr("5 reports"));
  EXPECT_THAT(html({.command = "report"}), HasSubstr("0 reports"));
}

}  // namespace
}  // namespace headroom::reports
