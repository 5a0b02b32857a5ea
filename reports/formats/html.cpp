#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <stdexcept>

#include <fmt/core.h>
#include <kainjow/mustache.hpp>

#include "base/embedded.h"
#include "base/text.h"
#include "base/units.h"
#include "reports/formats/chart.h"
#include "reports/formats/document.h"
#include "reports/formats/printable.h"
#include "reports/reports.h"
#include "reports/wording.h"

// Turns a Document into data for the templates in page/, which hold all the markup. Mustache
// escapes every value but our own style sheet and scripts, and the scripts read only the page.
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

bool is_prose(const Text& cell) { return cell.words.size() > 40; }

// How a cell that is no figure may wrap.
const char* kind_of(const Text& cell) {
  return is_prose(cell) ? "prose" : cell.words.size() > 18 ? "long name" : "name";
}

// On a phone, a few columns of sentences read better one below another.
bool is_mostly_words(const Sheet& sheet) {
  return sheet.columns.size() <= 5 && std::ranges::any_of(sheet.rows, [](const auto& row) {
           return !row.empty() && std::any_of(row.begin() + 1, row.end(), is_prose);
         });
}

Data data_of(const Sheet& sheet) {
  std::vector<bool> figures;
  for (std::size_t at = 0; at < sheet.columns.size(); ++at) {
    figures.push_back(sheet.holds_figures(at));
  }
  const bool stacks = is_mostly_words(sheet);
  const auto cell = [&](const Text& text, std::size_t column) {
    Data data = data_of(text);
    data.set("kind", figures[column] ? "figure" : kind_of(text));
    data.set("heading", optional_text(stacks && column > 0 ? sheet.columns[column] : ""));
    return data;
  };
  return object({{"caption", optional_text(sheet.title)},
                 {"stacks", Data(stacks)},
                 {"columns", list(sheet.columns, cell)},
                 {"rows", list(sheet.rows, [&](const std::vector<Text>& row, std::size_t) {
                    return object({{"cells", list(row, cell)}});
                  })}});
}

Data data_of(const Code& code) {
  return object({{"caption", optional_text(code.title)},
                 {"is_plan", Data(code.language == "plan")},
                 {"words", printable(code.text)}});
}

std::string share_of(double value, double full) {
  const double share = ratio(value, full);
  return fmt::format("{:.3f}", std::isfinite(share) ? std::clamp(share, 0.0, 1.0) : 0);
}

Data data_of(const Bars& bars) {
  double full = bars.full_scale.value_or(0);
  for (const Bars::Row& row : bars.rows) full = std::max({full, row.before, row.after});
  return object({{"caption", optional_text(bars.title)},
                 {"before_name", printable(bars.before_name)},
                 {"after_name", printable(bars.after_name)},
                 {"rows", list(bars.rows, [&](const Bars::Row& row, std::size_t) {
                    return object({{"label", printable(row.label)},
                                   {"before", bars.format(row.before)},
                                   {"after", bars.format(row.after)},
                                   {"before_share", share_of(row.before, full)},
                                   {"after_share", share_of(row.after, full)}});
                  })}});
}

Data data_of(const Ranking& ranking) {
  double full = ranking.full_scale.value_or(0);
  for (const Ranking::Row& row : ranking.rows) full = std::max(full, row.value);
  return object({{"caption", optional_text(ranking.title)},
                 {"rows", list(ranking.rows, [&](const Ranking::Row& row, std::size_t) {
                    Data data = data_of(row.remark);
                    data.set("label", printable(row.label));
                    data.set("value", ranking.format(row.value));
                    data.set("share", share_of(row.value, full));
                    return data;
                  })}});
}

Data cell_of(const std::optional<double>& value, const Axis& axis) {
  if (!value) return object({{"value", Data(false)}, {"words", ""}});
  return object({{"value", fmt::format("{:.10g}", *value)},
                 {"words", std::isfinite(*value) ? axis.format(*value) : kNotMeasured}});
}

// What is drawn over the series, in words.
std::vector<Text> notes_of(const Plot& plot) {
  std::vector<Text> notes;
  notes.reserve(plot.spans.size() + plot.marks.size());
  for (const Plot::Span& span : plot.spans) {
    notes.emplace_back(fmt::format("{}{}: from {}{}", span.is_fault ? "fault " : "", span.label,
                                   plot.x.format(span.from),
                                   span.to > span.from ? " to " + plot.x.format(span.to) : ""));
  }
  for (const Plot::Mark& mark : plot.marks) {
    notes.emplace_back(mark.label + ": " + (mark.on_x ? plot.x : plot.y).format(mark.value));
  }
  return notes;
}

Data plot_data(const Plot& plot, std::size_t /*at*/) {
  const auto heading = [&](const Plot::Series& series, std::size_t) {
    const std::string& unnamed = plot.y.label.empty() ? plot.title : plot.y.label;
    return object({{"name", printable(series.name.empty() ? unnamed : series.name)},
                   {"projected", Data(series.is_projected)}});
  };
  const auto row_data = [&](const Chart::Row& row, std::size_t) {
    Data cells(Data::type::list);
    cells.push_back(cell_of(row.x, plot.x));
    for (const std::optional<double>& y : row.ys) cells.push_back(cell_of(y, plot.y));
    return object({{"cells", cells}});
  };
  const Chart chart = chart_of(plot);
  return object({{"caption", printable(plot.title)},
                 {"settings", settings_of(plot, chart)},
                 {"notes", list_of(notes_of(plot))},
                 {"x_label", printable(plot.x.label)},
                 {"series", list(plot.series, heading)},
                 {"rows", list(chart.rows, row_data)}});
}

Data data_of(const Plots& plots) { return object({{"items", list(plots, plot_data)}}); }

Data list_of(const Blocks& blocks) {
  constexpr std::array kinds{"text", "bullets", "facts", "sheet",
                             "code", "bars",    "plots", "ranking"};
  static_assert(kinds.size() == std::variant_size_v<Block>);
  return list(blocks.all(), [&](const Block& block, std::size_t) {
    return object({{kinds.at(block.index()),
                    std::visit([](const auto& each) { return data_of(each); }, block)}});
  });
}

// Nothing of the user's goes into a link.
Data anchor_of(const Finding* finding, const Report& report) {
  for (std::size_t at = 0; at < report.findings.size(); ++at) {
    if (&report.findings[at] == finding) return fmt::format("finding-{}", at + 1);
  }
  return {false};
}

std::string anchor_of(const Section& section) {
  std::string anchor = lower_case(section.title);
  std::ranges::replace_if(
      anchor, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return anchor;
}

Data data_of(const Section& section, const Report& report) {
  return object({{"title", printable(section.title)},
                 {"anchor", anchor_of(section)},
                 {"blocks", list_of(section.blocks)},
                 {"cards", list(section.cards, [&](const Card& card, std::size_t) {
                    return object({{"title", printable(card.title)},
                                   {"anchor", anchor_of(card.finding, report)},
                                   {"folded", Data(card.folded)},
                                   {"badges", list_of(card.badges)},
                                   {"blocks", list_of(card.blocks)}});
                  })}});
}

Data if_any(const Text& text) { return text.words.empty() ? Data(false) : data_of(text); }

Data data_of(const Highlight& highlight, const Report& report) {
  return object({{"title", printable(highlight.title)},
                 {"anchor", anchor_of(highlight.finding, report)},
                 {"figure", if_any(highlight.figure)},
                 {"detail", optional_text(highlight.detail)},
                 {"badges", list_of(highlight.badges)}});
}

std::string page_file(std::string_view path) { return std::string(page_files().at(path)); }

bool has_plots(const Blocks& blocks) {
  return std::ranges::any_of(
      blocks.all(), [](const Block& block) { return std::holds_alternative<Plots>(block); });
}

// The one term on the first screen that a reader of a forwarded page may not know.
bool mentions_buffers(const Document& document) {
  std::string words = document.verdict.headline.words;
  for (const Highlight& highlight : document.highlights) words += highlight.detail;
  return words.find("buffers") != std::string::npos;
}

// A page without charts does without the library.
Data charts_of(const Document& document) {
  const bool needed = std::ranges::any_of(document.sections, [](const Section& section) {
    return has_plots(section.blocks) ||
           std::ranges::any_of(section.cards, has_plots, &Card::blocks);
  });
  if (!needed) return {false};
  return object({{"library", page_file("chart.min.js")},
                 {"licence", page_file("chart.js.licence")},
                 {"drawing", page_file("page/charts.js")}});
}

}  // namespace

std::string html(const Report& report) {
  const Document document = document_of(report);
  const auto with_links = [&](const auto& part, std::size_t) { return data_of(part, report); };
  const kainjow::mustache::partial block = [] { return page_file("page/block.mustache"); };
  kainjow::mustache::mustache page(page_file("page/page.mustache"));
  std::string text = page.render(object({{"style", page_file("page/style.css")},
                                         {"script", page_file("page/page.js")},
                                         {"charts", charts_of(document)},
                                         {"block", block},
                                         {"title", printable(document.title)},
                                         {"subtitle", printable(document.subtitle)},
                                         {"headline", data_of(document.verdict.headline)},
                                         {"details", list_of(document.verdict.details)},
                                         {"remarks", list_of(document.verdict.remarks)},
                                         {"has_highlights", Data(!document.highlights.empty())},
                                         {"highlights", list(document.highlights, with_links)},
                                         {"mentions_buffers", Data(mentions_buffers(document))},
                                         {"room", if_any(document.headroom)},
                                         {"key_figures", data_of(document.key_figures)},
                                         {"sections", list(document.sections, with_links)}}));
  if (!page.is_valid()) throw std::logic_error("the page's template: " + page.error_message());
  return text;
}

}  // namespace headroom::reports
