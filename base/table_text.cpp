#include "base/table_text.h"

#include <algorithm>

#include "base/scanning.h"
#include "base/text.h"
#include "base/utf8.h"

namespace headroom {
namespace {

constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kColourStart = "\x1B[";
constexpr std::string_view kNoBreakSpace = "\u00A0";

// Of the field that starts `text`. Two quotes in a row stand for one.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != kNone && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

std::size_t field_end(std::string_view text, char separator, std::size_t from) {
  const std::size_t end =
      separator == kBlanks ? text.find_first_of(" \t", from) : text.find(separator, from);
  return std::min(end, text.size());
}

}  // namespace

bool split(std::string_view row, char separator, Fields& fields) {
  fields.clear();
  bool closed = true;
  while (true) {
    if (separator == kBlanks) row = trimmed(row);
    while (row.starts_with(' ')) row.remove_prefix(1);
    std::size_t end = field_end(row, separator, 0);
    std::string_view field = row.substr(0, end);
    if (row.starts_with('"')) {
      const std::size_t quote = closing_quote(row);
      if (quote == kNone) {
        closed = false;
      } else if (const std::size_t after = field_end(row, separator, quote);
                 trimmed(row.substr(quote, after - quote)).size() == 1) {
        field = row.substr(1, quote - 1);
        end = after;
      }
    }
    fields.push_back(trimmed(field));
    if (end == row.size()) return closed;
    row.remove_prefix(end + 1);
  }
}

Fields split(std::string_view row, char separator) {
  Fields fields;
  split(row, separator, fields);
  return fields;
}

std::size_t find_screen_mark(std::string_view text) {
  return std::min(text.find(kColourStart), text.find(kNoBreakSpace));
}

std::string without_screen_marks(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    if (take(text, kNoBreakSpace)) {
      plain += ' ';
    } else if (take(text, kColourStart)) {
      take_while(text, [](char c) { return is_digit(c) || c == ';'; });
      if (!take(text, "m")) take(text, "K");  // grep also clears the rest of the line
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

char doubtful_mark(std::string_view value) {
  const std::string_view whole = take_while(value, is_digit);
  const bool fits = !whole.empty() && whole.size() <= 3 && whole[0] != '0' && value.size() == 4 &&
                    (value[0] == ',' || value[0] == '.') &&
                    std::ranges::all_of(value.substr(1), is_digit);
  return fits ? value[0] : '\0';
}

std::string_view take_table_line(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

std::vector<std::size_t> widths_in_ruler(std::string_view line) {
  constexpr std::size_t kMostColumns = 200;  // sacct knows about 120
  if (!line.starts_with('-') || line.find_first_not_of("- ") != kNone) return {};
  const Fields rules = split(line, kBlanks);
  std::vector<std::size_t> widths;
  for (std::size_t at = 0; at < rules.size() && rules.size() <= kMostColumns; ++at) {
    const bool is_last = at + 1 == rules.size();
    widths.push_back(is_last ? rules[at].size() : rules[at + 1].data() - rules[at].data() - 1);
  }
  return widths;
}

bool split_aligned(std::string_view row, const std::vector<std::size_t>& widths, Fields& fields) {
  fields.clear();
  bool lines_up = true;
  for (std::size_t column = 0; column + 1 < widths.size(); ++column) {
    std::string_view rest = row;
    for (std::size_t n = 0; n < widths[column] && !rest.empty(); ++n) take_character(rest);
    lines_up = lines_up && (rest.empty() || rest.front() == ' ');
    // A value that is too wide pushes the others along.
    rest.remove_prefix(std::min(rest.find(' '), rest.size()));
    if (!rest.empty()) take_character(rest);
    fields.push_back(trimmed(row.substr(0, row.size() - rest.size())));
    row = rest;
  }
  fields.push_back(trimmed(row));
  return lines_up;
}

}  // namespace headroom
