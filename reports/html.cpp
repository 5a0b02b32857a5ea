#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/core.h>
#include <kainjow/mustache.hpp>

#include "model/embedded.h"
#include "model/units.h"
#include "reports/document.h"
#include "reports/printable.h"
#include "reports/reports.h"
#include "reports/svg.h"

// Turns a Document into data for the templates in page/, which hold all the markup. Mustache
// escapes every value but the style sheet and the drawings.
namespace headroom::reports {

const EmbeddedFiles& page_files();

namespace {

using Data = kainjow::mustache::data;
using Members = std::initializer_list<std::pair<const char*, Data>>;

Data object(Members members) {
  Data data;
  for (const auto& [key, value] : members) data.set(key, value);
  return data;
}

// A list with `convert(item, index)` for each item.
template <class Items, class Convert>
Data list(const Items& items, Convert convert) {
  Data data(Data::type::list);
  std::size_t at = 0;
  for (const auto& item : items) data.push_back(convert(item, at++));
  return data;
}

// Empty text is false, so that a template can leave out the element around it.
Data optional_text(const std::string& words) {
  return words.empty() ? Data(false) : Data(printable(words));
}

Data data_of(const Text& text) {
  constexpr std::array tones{"plain", "good", "warning", "bad", "muted"};
  return object(
      {{"words", printable(text.words)}, {"tone", tones.at(static_cast<std::size_t>(text.tone))}});
}

Data list_of(const std::vector<Text>& texts) {
  return list(texts, [](const Text& text, std::size_t) { return data_of(text); });
}

Data data_of(const Bullets& bullets) {
  return object({{"caption", optional_text(bullets.title)},
                 {"items", list_of({bullets.items.begin(), bullets.items.end()})}});
}

Data data_of(const Facts& facts) {
  return object({{"items", list(facts, [](const Fact& fact, std::size_t) {
                    Data data = data_of(fact.value);
                    data.set("label", printable(fact.label));
                    return data;
                  })}});
}

Data data_of(const Sheet& sheet) {
  std::vector<bool> figures;
  for (std::size_t at = 0; at < sheet.columns.size(); ++at) {
    figures.push_back(sheet.holds_figures(at));
  }
  const auto cell = [&](const Text& text, std::size_t column) {
    Data data = data_of(text);
    data.set("kind", figures[column] ? "figure" : text.words.size() > 40 ? "prose" : "name");
    return data;
  };
  return object({{"caption", optional_text(sheet.title)},
                 {"columns", list(sheet.columns, cell)},
                 {"rows", list(sheet.rows, [&](const std::vector<Text>& row, std::size_t) {
                    return object({{"cells", list(row, cell)}});
                  })}});
}

Data data_of(const Code& code) {
  return object({{"caption", optional_text(code.title)}, {"words", printable(code.text)}});
}

Data data_of(const Bars& bars) {
  double full = bars.full_scale.value_or(0);
  for (const Bars::Row& row : bars.rows) full = std::max({full, row.before, row.after});
  const auto width = [&](double value) { return fmt::format("{:.3f}", ratio(value, full)); };
  return object({{"caption", optional_text(bars.title)},
                 {"rows", list(bars.rows, [&](const Bars::Row& row, std::size_t) {
                    return object({{"label", printable(row.label)},
                                   {"before", bars.format(row.before)},
                                   {"after", bars.format(row.after)},
                                   {"before_share", width(row.before)},
                                   {"after_share", width(row.after)}});
                  })}});
}

Data data_of(const Plots& plots) {
  const auto legend = [](const Plot::Series& series, std::size_t at) {
    return object({{"name", optional_text(series.name)}, {"number", std::to_string(at)}});
  };
  return object({{"items", list(plots, [&](const Plot& plot, std::size_t) {
                    return object({{"caption", printable(plot.title)},
                                   {"series", list(plot.series, legend)},
                                   {"svg", svg(plot)}});
                  })}});
}

Data data_of(const Ranking& ranking) { return object({{"caption", optional_text(ranking.title)}}); }

Data list_of(const Blocks& blocks) {
  constexpr std::array kinds{"text", "bullets", "facts", "sheet",
                             "code", "bars",    "plots", "ranking"};
  static_assert(kinds.size() == std::variant_size_v<Block>);
  return list(blocks.all(), [&](const Block& block, std::size_t) {
    return object({{kinds.at(block.index()),
                    std::visit([](const auto& each) { return data_of(each); }, block)}});
  });
}

Data card_data(const Card& card, std::size_t /*at*/) {
  return object({{"title", printable(card.title)},
                 {"folded", Data(card.folded)},
                 {"badges", list_of(card.badges)},
                 {"blocks", list_of(card.blocks)}});
}

Data section_data(const Section& section, std::size_t at) {
  return object({{"title", section.title},
                 {"id", fmt::format("section{}", at + 1)},
                 {"blocks", list_of(section.blocks)},
                 {"cards", list(section.cards, card_data)}});
}

std::string page_file(std::string_view path) { return std::string(page_files().at(path)); }

}  // namespace

std::string html(const Report& report) {
  const Document document = document_of(report);
  const kainjow::mustache::partial block = [] { return page_file("page/block.mustache"); };
  kainjow::mustache::mustache page(page_file("page/page.mustache"));
  std::string text = page.render(object({{"style", page_file("page/style.css")},
                                         {"block", block},
                                         {"title", printable(document.title)},
                                         {"subtitle", printable(document.subtitle)},
                                         {"headline", data_of(document.verdict.headline)},
                                         {"remarks", list_of(document.verdict.remarks)},
                                         {"key_figures", data_of(document.key_figures)},
                                         {"sections", list(document.sections, section_data)}}));
  if (!page.is_valid()) throw std::logic_error("the page's template: " + page.error_message());
  return text;
}

}  // namespace headroom::reports
