#include "reports/formats/screen.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"
#include "reports/formats/printable.h"

namespace headroom::reports {
namespace {

constexpr int kLeastWidth = 40;
constexpr std::size_t kGutter = 2;

std::size_t length_of(std::string_view text) {
  std::size_t characters = 0;
  for (; !text.empty(); ++characters) take_character(text);
  return characters;
}

// Breaks at a space where there is one. The last line ends in "…" where text was left over. One
// more line is better than a lost ending.
std::vector<std::string> wrapped(std::string_view text, std::size_t width, std::size_t most_lines) {
  std::vector<std::string> lines;
  const auto may_go_on = [&] {
    const bool ends_soon = most_lines > 1 && length_of(text) < width * 3 / 2;
    return lines.size() + (ends_soon ? 0 : 1) < most_lines;
  };
  while (length_of(text) > width && may_go_on()) {
    std::string_view rest = text;
    for (std::size_t taken = 0; taken < width; ++taken) take_character(rest);
    const std::size_t full = text.size() - rest.size();
    const std::size_t end = std::min(text.rfind(' ', full), full);
    lines.emplace_back(text.substr(0, end));
    text = trimmed(text.substr(end));
  }
  lines.push_back(shortened(text, width));
  return lines;
}

// Narrows the columns of text until the table fits. Figures are never cut: where the table is
// still too wide, its last columns are left out.
std::vector<std::size_t> column_widths(const Sheet& sheet, std::size_t room) {
  constexpr std::size_t kNarrowestText = 12;
  std::vector<std::size_t> widths;
  std::vector<std::size_t> text_columns;
  for (std::size_t at = 0; at < sheet.columns.size(); ++at) {
    std::size_t width = length_of(sheet.columns[at]);
    for (const auto& row : sheet.rows) {
      width = std::max(width, length_of(printable_line(row[at].words)));
    }
    widths.push_back(std::min(width, room));
    if (!sheet.holds_figures(at)) text_columns.push_back(at);
  }
  const auto too_wide = [&] {
    return std::reduce(widths.begin(), widths.end()) + kGutter * (widths.size() - 1) > room;
  };
  while (too_wide()) {
    const std::size_t widest =
        std::ranges::max(text_columns, {}, [&](std::size_t at) { return widths[at]; });
    if (widths[widest] <= kNarrowestText) break;
    --widths[widest];
  }
  while (too_wide()) widths.pop_back();
  return widths;
}

}  // namespace

Screen::Screen(TerminalStyle style) : style_(style), width_(std::max(style.width, kLeastWidth)) {}

std::size_t Screen::Part::height() const {
  if (entries.empty()) return 0;
  std::size_t lines = heading.size() + (left_out > 0 ? 2 : 1);
  for (const Lines& entry : entries) lines += entry.size();
  return lines;
}

std::string Screen::painted(const std::string& words, Tone tone) const {
  constexpr std::array codes{0, 32, 33, 31, 2};
  if (!style_.colour || tone == Tone::plain || words.empty()) return words;
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), words);
}

std::string Screen::bold(const std::string& words) const {
  return style_.colour ? fmt::format("\x1b[1m{}\x1b[0m", words) : words;
}

void Screen::part(const std::string& heading) {
  parts_.emplace_back();
  if (!heading.empty()) parts_.back().heading = {bold(shortened(printable_line(heading), width_))};
}

void Screen::entry(const Text& label, const Text& text, std::size_t most_lines) {
  parts_.back().entries.emplace_back();
  more(label, text, most_lines);
}

void Screen::more(const Text& label, const Text& text, std::size_t most_lines) {
  const std::string start = shortened(printable(label.words), width_ / 2);
  const std::size_t indent = length_of(start);
  std::string margin = painted(start, label.tone);
  for (const std::string& line : wrapped(printable_line(text.words), width_ - indent, most_lines)) {
    parts_.back().entries.back().push_back(margin + painted(line, text.tone));
    margin.assign(indent, ' ');
  }
}

void Screen::table(const Sheet& sheet) {
  const std::vector<std::size_t> widths = column_widths(sheet, width_);
  std::vector<bool> flush_right;
  for (std::size_t at = 0; at < widths.size(); ++at) flush_right.push_back(sheet.holds_figures(at));
  const auto line_of = [&](const std::vector<Text>& row) {
    std::string line;
    for (std::size_t at = 0; at < widths.size(); ++at) {
      const std::string cell = shortened(printable_line(row[at].words), widths[at]);
      const std::size_t padding = widths[at] - length_of(cell);
      line.append(flush_right[at] ? padding : 0, ' ');
      line += painted(cell, row[at].tone);
      line.append((flush_right[at] ? 0 : padding) + kGutter, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    return line;
  };
  Part& added = parts_.emplace_back();
  added.heading = {bold(line_of({sheet.columns.begin(), sheet.columns.end()}))};
  for (const auto& row : sheet.rows) added.entries.push_back({line_of(row)});
}

void Screen::facts(const Facts& facts) {
  part();
  std::size_t widest = 0;
  for (const Fact& fact : facts) widest = std::max(widest, length_of(fact.label));
  for (const Fact& fact : facts) {
    const std::string padding(widest - length_of(fact.label) + kGutter, ' ');
    entry({fact.label + padding, Tone::muted}, fact.value, 2);
  }
}

void Screen::fit() {
  const auto height = [&] {
    int lines = 1;
    for (const Part& each : parts_) lines += static_cast<int>(each.height());
    return lines;
  };
  while (height() > style_.height) {
    // Among equals, the part furthest down gives way.
    const auto longest =
        std::max_element(parts_.rbegin(), parts_.rend(), [](const Part& left, const Part& right) {
          return left.entries.size() < right.entries.size();
        });
    if (longest->entries.size() <= 1) return;
    longest->entries.pop_back();
    ++longest->left_out;
  }
}

std::string Screen::text(const std::string& last_line) && {
  fit();
  std::string text;
  for (const Part& each : parts_) {
    if (each.entries.empty()) continue;
    for (const std::string& line : each.heading) text += line + '\n';
    for (const Lines& lines : each.entries) text += joined(lines, "\n") + '\n';
    if (each.left_out > 0) {
      text +=
          painted(fmt::format("… and {} more in the report", each.left_out), Tone::muted) + '\n';
    }
    text += '\n';
  }
  return text + bold(last_line) + '\n';
}

}  // namespace headroom::reports
