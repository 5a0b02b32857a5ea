#include "loadgen/trace/layout.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "loadgen/trace/limits.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

// Words in a title can pass for names. The rows below tell the two apart.
enum class Fit { none, loose, exact };

Fit fit_of(std::span<const Line> below, const Layout& layout) {
  Fields fields;
  Fit fit = below.empty() ? Fit::loose : Fit::none;
  for (const Line& line : below) {
    if (is_comment(line.text) && !line.text.starts_with(layout.separator)) continue;
    layout.split(line.text, fields);
    if (fields.size() == layout.columns.size()) return Fit::exact;
    if (fields.size() > 1 && layout.separator != kBlanks) fit = Fit::loose;
  }
  return fit;
}

// A comment in words is no header, but "#id,submit" is, and so is ";id;submit".
bool may_be_header(std::string_view line, char separator) {
  if (line.size() > kMaxLineBytes) return false;
  return !is_comment(line) || (line.starts_with('#') ? separator != kBlanks : separator == ';');
}

// The line that fits best and names the most roles, even if some are lacking.
std::optional<Layout> best_header(const Input& input) {
  std::optional<Layout> best;
  std::pair<Fit, std::size_t> best_score(Fit::loose, 1);
  const auto lines = first_lines(input);
  Fields names;
  for (std::size_t passed = 0; const Line& line : lines) {
    const auto rest = lines.subspan(++passed);
    const auto below = rest.first(std::min(rest.size(), kMaxTitleLines));
    for (const char separator : kSeparators) {
      if (!may_be_header(line.text, separator)) continue;
      Layout layout{.separator = separator, .first_line = line.number + 1};
      if (separator == kBlanks && !below.empty()) layout.widths = widths_in_ruler(below[0].text);
      layout.split(line.text, names);
      layout.columns = Columns(names);
      if (layout.columns.roles() < 2) continue;
      const std::pair score(fit_of(below, layout), layout.columns.roles());
      if (score <= best_score) continue;
      best_score = score;
      layout.header = line.text;
      best = std::move(layout);
    }
  }
  return best;
}

struct Width {
  std::size_t fields = 0;
  std::size_t lines = 0;
  std::uint64_t first_line = 0;
  bool last_is_empty = true;
};

// The most common number of fields above one.
Width usual_width(const Input& input, char separator) {
  std::map<std::size_t, Width> widths;
  Width usual{.fields = 1, .first_line = input.sample().front().number};
  for (const Line& line : first_lines(input)) {
    const Fields fields = split(line.text, separator);
    if (fields.size() < 2 || is_comment(line.text)) continue;
    Width& width =
        widths.try_emplace(fields.size(), Width{fields.size(), 0, line.number}).first->second;
    ++width.lines;
    width.last_is_empty = width.last_is_empty && fields.back().empty();
    if (width.lines >= usual.lines) usual = width;
  }
  return usual;
}

// Below any title, and any header that the user's names replace.
std::uint64_t first_row(const Input& input, const Layout& layout) {
  const Column& time = *layout.columns[layout.columns[Role::submit] ? Role::submit : Role::start];
  for (const Line& line : first_lines(input)) {
    const Fields fields = split(line.text, layout.separator);
    if (is_comment(line.text) || fields.size() * 2 <= layout.columns.size()) continue;
    if (fields.size() <= time.position
            ? !is_title(fields)
            : has_digit(fields[time.position]) || is_missing(fields[time.position])) {
      return line.number;
    }
  }
  return 1;
}

}  // namespace

std::span<const Line> first_lines(const Input& input) {
  std::size_t count = 0;
  for (std::size_t uncommented = 0; const Line& line : input.sample()) {
    if (!is_comment(line.text) && ++uncommented > kMaxTitleLines) break;
    ++count;
  }
  return input.sample().first(count);
}

std::optional<RowsStart> find_rows(const Input& input, std::string_view separators,
                                   const std::function<bool(const Fields&)>& is_row) {
  for (const Line& line : first_lines(input)) {
    if (is_comment(line.text)) continue;
    for (const char separator : separators) {
      if (is_row(split(line.text, separator))) return RowsStart{line.number, separator};
    }
  }
  return std::nullopt;
}

bool is_title(const Fields& fields) {
  const auto numbers = std::ranges::count_if(
      fields, [](std::string_view field) { return parse_decimal(field).has_value(); });
  return numbers < 5;
}

bool Layout::split(std::string_view row, Fields& fields) const {
  if (widths.empty()) return headroom::split(row, separator, fields);
  if (split_aligned(row, widths, fields)) return true;
  if (Fields words = headroom::split(row, kBlanks); words.size() == widths.size())
    fields = std::move(words);
  return false;
}

std::optional<Layout> layout_from_header(const Input& input) {
  auto layout = best_header(input);
  if (layout && layout->columns.lacking().empty()) return layout;
  return std::nullopt;
}

Layout layout_from_names(const Input& input, const std::vector<std::string>& names) {
  Fields fields(names.begin(), names.end());
  if (const std::string_view lacking = Columns(fields).lacking(); !lacking.empty()) {
    input.fail(1, fmt::format("--columns names no column for {}", lacking));
  }
  Width widest;
  for (const char separator : kSeparators) {
    const Width width = usual_width(input, separator);
    const bool ends_in_separator = width.fields == names.size() + 1 && width.last_is_empty;
    if (width.fields == names.size() || ends_in_separator) {
      fields.resize(width.fields);
      Layout layout{.columns = Columns(fields), .separator = separator};
      layout.first_line = first_row(input, layout);
      return layout;
    }
    if (width.fields > widest.fields) widest = width;
  }
  input.fail(widest.first_line,
             fmt::format("--columns names {} columns, but the rows have {}. Name every column, in "
                         "order. Only sacct output and CSV need it",
                         names.size(), widest.fields));
}

void refuse_incomplete_table(const Input& input) {
  const auto layout = best_header(input);
  for (const Line& line : layout ? std::span<const Line>() : first_lines(input)) {
    const Fields names = split(line.text, kBlanks);
    if (is_comment(line.text) || !Columns(names).lacking().empty()) continue;
    input.fail(line.number, fmt::format("the header has {} columns, and no row has as many values. "
                                        "Values with blanks need quotes, or commas between columns",
                                        names.size()));
  }
  if (!layout || layout->columns.lacking().empty()) return;
  input.fail(layout->first_line - 1,
             fmt::format("the header has no column for {}. If it has another name, give all the "
                         "columns with --columns. From Slurm, use {}",
                         layout->columns.lacking(), kSacctCommand));
}

}  // namespace headroom::loadgen::trace
