#include "reports/formats/document.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "reports/first_screen.h"
#include "reports/presentation.h"
#include "reports/sections.h"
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
  bool operator()(const Ranking& ranking) const { return ranking.rows.empty(); }
};

bool is_figure(const std::string& words) {
  constexpr std::size_t kLongestFigure = 24;
  const std::size_t digit = words.find_first_not_of("+-");
  return digit != std::string::npos && words.size() <= kLongestFigure &&
         std::isdigit(static_cast<unsigned char>(words[digit])) != 0;
}

// A page stays small enough to mail, whatever it tells of.
constexpr std::size_t kMostRows = 300;
constexpr std::size_t kMostCards = 150;
constexpr std::size_t kLongestCell = 1'000;
constexpr std::size_t kLongestCode = 20'000;

// Returns a note on what it cut, if it did.
Text cut_to(std::size_t most, auto& items) {
  const std::size_t all = items.size();
  if (all <= most) return {};
  items.resize(most);
  return {
      fmt::format("Only the first {} of {} are shown; report.json has them all.", most, count(all)),
      Tone::muted};
}

struct Trim {
  Text operator()(Facts& facts) const {
    std::erase_if(facts, [](const Fact& fact) { return fact.value.words.empty(); });
    return cut_to(kMostRows, facts);
  }
  Text operator()(Sheet& sheet) const {
    Text note = cut_to(kMostRows, sheet.rows);
    // No cell may fall off the edge of a ragged table.
    std::size_t width = sheet.columns.size();
    for (const auto& row : sheet.rows) width = std::max(width, row.size());
    sheet.columns.resize(width);
    for (auto& row : sheet.rows) {
      row.resize(width);
      for (Text& cell : row) cell.words = shortened(cell.words, kLongestCell);
    }
    return note;
  }
  Text operator()(Code& code) const {
    const std::string whole = std::exchange(code.text, shortened(code.text, kLongestCode));
    if (code.text == whole) return {};
    return {"This is cut short, so do not run it. report.json has all of it.", Tone::warning};
  }
  Text operator()(Bullets& bullets) const { return cut_to(kMostRows, bullets.items); }
  Text operator()(Bars& bars) const { return cut_to(kMostRows, bars.rows); }
  Text operator()(Ranking& ranking) const { return cut_to(kMostRows, ranking.rows); }
  Text operator()(Plots& plots) const {
    std::erase_if(plots, [](const Plot& plot) {
      return std::ranges::all_of(plot.series, [](const auto& one) { return one.points.empty(); });
    });
    return {};
  }
  Text operator()(Text& /*text*/) const { return {}; }
};

}  // namespace

bool Sheet::holds_figures(std::size_t column) const {
  return column > 0 && std::ranges::all_of(rows, [&](const std::vector<Text>& row) {
           return column >= row.size() || row[column].words == kNotMeasured ||
                  is_figure(row[column].words);
         });
}

void Blocks::add(Block block) {
  Text note = std::visit(Trim{}, block);
  if (!std::visit(IsEmpty{}, block)) blocks_.push_back(std::move(block));
  if (!note.words.empty()) blocks_.emplace_back(std::move(note));
}

Document document_of(const Report& report) {
  std::vector<std::string> about{subject_of(report), format_time(report.started_at)};
  if (report.seconds >= 1) about.push_back("took " + format_seconds(report.seconds));
  if (!report.version.empty()) about.push_back("Headroom " + report.version);
  std::erase(about, "");
  const Presentation& presentation = presentation_of(report);
  std::vector<Section> sections = presentation.sections(report);
  // Each report ends with its conditions.
  sections.insert(sections.end() - (sections.empty() ? 0 : 1), scheduler_section(report));
  std::erase_if(sections, [](const Section& section) {
    return section.blocks.all().empty() && section.cards.empty();
  });
  for (Section& section : sections) section.blocks.add(cut_to(kMostCards, section.cards));
  const auto highlights_of = presentation.highlights ? presentation.highlights : top_findings;
  Verdict verdict = full_verdict(report);
  std::vector<Highlight> highlights = highlights_of(report);
  for (Highlight& highlight : highlights) {
    if (highlight.detail == verdict.headline.words) highlight.detail.clear();
  }
  return {.title = fmt::format("Headroom {} report{}",
                               report.side_by_side ? "comparison" : report.command,
                               report.partial ? " (partial)" : ""),
          .subtitle = joined(about, " · "),
          .verdict = std::move(verdict),
          .key_figures = presentation.key_figures(report),
          .sections = std::move(sections),
          .highlights = std::move(highlights),
          .headroom = room_left(report)};
}

}  // namespace headroom::reports
