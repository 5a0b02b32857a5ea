#include "reports/formats/markdown.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/text.h"
#include "reports/formats/printable.h"
#include "reports/reports.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

// For use inside a line. An underscore within a word starts no emphasis, so names stay readable.
std::string escaped(std::string_view words) {
  const std::string line = printable_line(words);
  std::string text;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const bool within_word =
        at > 0 && is_alphanumeric(line[at - 1]) && is_alphanumeric(line[at + 1]);
    if (letter == '<' || letter == '>' || letter == '&') {
      text += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&amp;";
      continue;
    }
    const bool is_markup = std::string_view("\\`*[]|~#$").find(letter) != std::string_view::npos;
    if (is_markup || (letter == '_' && !within_word)) text += '\\';
    text += letter;
  }
  return text;
}

// For the start of a line, where "-", "+" and "1." would open a list.
std::string escaped_start(std::string_view words) {
  std::string text = escaped(words);
  const std::size_t at = text.find_first_not_of("0123456789");
  if (at == std::string::npos) return text;
  const bool numbers =
      at > 0 && (text[at] == '.' || text[at] == ')') && !is_alphanumeric(text[at + 1]);
  if (numbers || text.starts_with('-') || text.starts_with('+')) text.insert(at, "\\");
  return text;
}

std::string bold(std::string_view words) {
  const std::string text = escaped(words);
  return text.empty() ? text : "**" + text + "**";
}

std::string caption(const std::string& title) { return title.empty() ? "" : bold(title) + "\n\n"; }

std::string inline_text(const Text& text) {
  return text.tone == Tone::bad ? bold(text.words) : escaped(text.words);
}

std::string render(const Text& text) { return escaped_start(text.words) + "\n\n"; }

std::string render(const Bullets& bullets) {
  std::string text = caption(bullets.title);
  for (const std::string& item : bullets.items) text += "- " + escaped_start(item) + '\n';
  return text + '\n';
}

std::string render(const Facts& facts) {
  std::string text;
  for (const Fact& fact : facts) {
    text += fmt::format("- {}: {}\n", bold(fact.label), inline_text(fact.value));
  }
  return text + '\n';
}

std::string render(const Sheet& sheet) {
  std::string text = caption(sheet.title) + '|';
  for (const std::string& column : sheet.columns) text += fmt::format(" {} |", escaped(column));
  text += "\n|";
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    text += sheet.holds_figures(column) ? "--:|" : "---|";
  }
  for (const auto& row : sheet.rows) {
    text += "\n|";
    for (const Text& cell : row) text += fmt::format(" {} |", inline_text(cell));
  }
  return text + "\n\n";
}

std::string render(const Code& code) {
  std::string body = printable(code.text);
  if (!body.ends_with('\n')) body += '\n';
  std::size_t run = 0;
  std::size_t longest_run = 2;
  for (const char letter : body) {
    run = letter == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
  }
  const std::string fence(longest_run + 1, '`');
  return fmt::format("{}{}{}\n{}{}\n\n", caption(code.title), fence, code.language, body, fence);
}

std::string render(const Bars& bars) {
  Sheet sheet{bars.title,
              {"", capitalised(bars.before_name), capitalised(bars.after_name), "Change"}};
  for (const Bars::Row& row : bars.rows) {
    sheet.rows.push_back({row.label, bars.format(row.before), bars.format(row.after),
                          change(row.before, row.after)});
  }
  return render(sheet);
}

std::string render(const Ranking& ranking) {
  Sheet sheet{ranking.title, {"", "", ""}};
  for (const Ranking::Row& row : ranking.rows) {
    sheet.rows.push_back({row.label, ranking.format(row.value), row.remark});
  }
  return render(sheet);
}

std::string render(const Plots& /*plots*/) { return ""; }

std::string render_all(const Blocks& blocks) {
  std::string text;
  for (const Block& block : blocks.all()) {
    text += std::visit([](const auto& each) { return render(each); }, block);
  }
  return text;
}

std::string render(const Card& card) {
  const std::string body = render_all(card.blocks);
  if (body.empty()) return "";
  std::vector<std::string> badges;
  badges.reserve(card.badges.size());
  for (const Text& badge : card.badges) badges.push_back(badge.words);
  return fmt::format("### {}\n\n{}{}", escaped(card.title),
                     badges.empty() ? "" : render(Text(joined(badges, " · "))), body);
}

std::string render(const std::vector<Highlight>& highlights) {
  Bullets bullets{"What matters most"};
  for (const Highlight& highlight : highlights) {
    std::vector<std::string> details{highlight.figure.words, highlight.detail};
    for (const Text& badge : highlight.badges) details.push_back(badge.words);
    std::erase(details, "");
    bullets.items.push_back(fmt::format("{} ({})", highlight.title, joined(details, "; ")));
  }
  return highlights.empty() ? "" : render(bullets);
}

}  // namespace

std::string markdown(const Report& report) { return markdown(document_of(report)); }

std::string markdown(const Document& document) {
  std::string text = fmt::format("# {}\n\n", escaped(document.title));
  text += render(Text(document.subtitle));
  text += caption(document.verdict.headline.words);
  for (const Text& detail : document.verdict.details) text += render(detail);
  for (const Text& remark : document.verdict.remarks) text += "> " + render(remark);
  text += render(document.highlights);
  if (!document.headroom.words.empty()) {
    text += fmt::format("**Room left:** {}\n\n", escaped(document.headroom.words));
  }
  if (!document.key_figures.empty()) {
    Sheet figures{"", {}, {{}}};
    for (const Fact& fact : document.key_figures) {
      figures.columns.push_back(fact.label);
      figures.rows.front().push_back(fact.value);
    }
    text += render(figures);
  }
  for (const Section& section : document.sections) {
    text += fmt::format("## {}\n\n{}", escaped(section.title), render_all(section.blocks));
    for (const Card& card : section.cards) text += render(card);
  }
  text.pop_back();
  return text;
}

}  // namespace headroom::reports
