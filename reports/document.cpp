#include "reports/document.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "model/text.h"
#include "model/units.h"
#include "reports/sections.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

struct IsEmpty {
  bool operator()(const Text& text) const { return text.words.empty(); }
  bool operator()(const Bullets& bullets) const { return bullets.items.empty(); }
  bool operator()(const Facts& facts) const { return facts.empty(); }
  bool operator()(const Sheet& sheet) const { return sheet.rows.empty(); }
  bool operator()(const Code& code) const { return code.text.empty(); }
  bool operator()(const Bars& bars) const { return bars.rows.empty(); }
  bool operator()(const Plots& plots) const { return plots.empty(); }
};

bool is_figure(const std::string& words) {
  constexpr std::size_t kLongestFigure = 24;
  const std::size_t digit = words.find_first_not_of("+-");
  return digit != std::string::npos && words.size() <= kLongestFigure &&
         std::isdigit(static_cast<unsigned char>(words[digit])) != 0;
}

void add_run_figures(const Run& run, Facts& figures) {
  const Totals totals = totals_of(run);
  figures.push_back({"operations a second", format_number(run.load.per_second)});
  figures.push_back({"p99 latency", percentile(totals.foreground_ms, 0.99)});
  figures.push_back({"failed operations", trouble(totals.failed)});
  figures.push_back({"timeouts", trouble(totals.timeouts)});
  if (!run.invariants.empty()) {
    figures.push_back({"invariant violations", trouble(run.violations())});
  }
}

Facts key_figures_of(const Report& report) {
  Facts figures;
  if (report.combined) {
    const Trial& trial = *report.combined;
    const Tone tone = trial.gain() > 0 ? Tone::good : Tone::bad;
    figures.push_back(
        {trial.metric + ", with apply.sql", {change(trial.before, trial.after), tone}});
  }
  if (report.run) {
    add_run_figures(*report.run, figures);
  } else if (report.trace) {
    figures.push_back({"jobs", count(report.trace->jobs)});
    figures.push_back({"tasks", count(report.trace->tasks)});
    if (report.trace->first_submit) {
      figures.push_back({"jobs in the busiest minute", count(report.trace->peak_jobs_in_a_minute)});
    }
  }
  return figures;
}

std::vector<Section> sections_of(const Report& report) {
  std::vector<Section> sections{changes_section(report), answers_section(report),
                                refuted_section(report), notes_section(report),
                                checks_section(report)};
  if (report.run) {
    for (const auto section_of : {load_section, statements_section, failures_section,
                                  storage_section, connection_section, activity_section}) {
      sections.push_back(section_of(*report.run));
    }
  }
  if (report.trace) sections.push_back(trace_section(*report.trace));
  sections.push_back(not_checked_section(report));
  if (report.run) sections.push_back(conditions_section(*report.run));
  std::erase_if(sections, [](const Section& section) {
    return section.blocks.all().empty() && section.cards.empty();
  });
  return sections;
}

}  // namespace

bool Sheet::holds_figures(std::size_t column) const {
  return column > 0 && std::ranges::all_of(rows, [&](const std::vector<Text>& row) {
           return column >= row.size() || row[column].words == kNotMeasured ||
                  is_figure(row[column].words);
         });
}

void Blocks::add(Block block) {
  if (auto* facts = std::get_if<Facts>(&block)) {
    std::erase_if(*facts, [](const Fact& fact) { return fact.value.words.empty(); });
  }
  if (auto* sheet = std::get_if<Sheet>(&block)) {
    // No cell may fall off the edge of a ragged table.
    std::size_t width = sheet->columns.size();
    for (const auto& row : sheet->rows) width = std::max(width, row.size());
    sheet->columns.resize(width);
    for (auto& row : sheet->rows) row.resize(width);
  }
  if (!std::visit(IsEmpty{}, block)) blocks_.push_back(std::move(block));
}

Document document_of(const Report& report) {
  std::vector<std::string> about{subject_of(report), report.started_at,
                                 "took " + format_seconds(report.seconds)};
  if (!report.version.empty()) about.push_back("Headroom " + report.version);
  std::erase(about, "");
  return {.title = fmt::format("Headroom {} report{}", report.command,
                               report.partial ? " (partial)" : ""),
          .subtitle = joined(about, " · "),
          .verdict = verdict_of(report),
          .key_figures = key_figures_of(report),
          .sections = sections_of(report)};
}

}  // namespace headroom::reports
