#include "reports/document.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "model/text.h"
#include "model/units.h"
#include "reports/presentation.h"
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
  const Presentation& presentation = presentation_of(report);
  std::vector<Section> sections = presentation.sections(report);
  std::erase_if(sections, [](const Section& section) {
    return section.blocks.all().empty() && section.cards.empty();
  });
  return {.title = fmt::format("Headroom {} report{}", report.command,
                               report.partial ? " (partial)" : ""),
          .subtitle = joined(about, " · "),
          .verdict = presentation.verdict(report),
          .key_figures = presentation.key_figures(report),
          .sections = std::move(sections)};
}

}  // namespace headroom::reports
