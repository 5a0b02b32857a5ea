#include "engines/sqlserver/results/saved_text.h"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/error.h"
#include "base/table_text.h"
#include "base/text.h"
#include "engines/sqlserver/results/results.h"

namespace headroom::sqlserver {
namespace {

constexpr std::size_t kMostLinesInRow = 1000;
constexpr auto kNone = std::string_view::npos;

// The rows of one result, one after another.
struct Block {
  const ResultKind* kind = nullptr;
  std::shared_ptr<const Heading> heading;
  char separator = kBlanks;
  std::vector<std::size_t> widths;  // in characters, where columns are aligned instead
};

Fields lines_of(std::string_view text) {
  Fields lines;
  while (!text.empty()) lines.push_back(take_table_line(text));
  return lines;
}

std::string_view opening_of(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \"\t"), line.size()));
}

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
}

// Blank, a dashed rule, a comment, or "(3 rows affected)" in any language.
bool is_decoration(std::string_view line) {
  const std::string_view opening = opening_of(line);
  return line.find_first_not_of("-,;|\t\"' \x1A") == kNone || opening.starts_with('#') ||
         opening.starts_with("--") || (opening.starts_with('(') && is_digit_at(opening, 1));
}

// "Msg 208, Level 16, State 1", in any language. Its text follows on the next line.
bool announces_error(std::string_view line) {
  const Fields words = split(opening_of(line), kBlanks);
  return words.size() >= 6 && is_digit_at(words[1], 0) && words[1].ends_with(',') &&
         !is_digit_at(words[2], 0) && is_digit_at(words[3], 0) && words[3].ends_with(',') &&
         words[0].find_first_of(kSeparators) == kNone;
}

std::size_t count_filled(const Fields& fields) {
  return fields.size() - std::ranges::count(fields, std::string_view());
}

// The result whose name starts the line, with the separator after it.
Block block_named_by(std::string_view line) {
  const std::string_view opening = opening_of(line);
  const std::size_t end = std::min(opening.find_first_of(",;\t|\" "), opening.size());
  const auto kinds = result_kinds();
  const auto kind = std::ranges::find(kinds, lower_case(opening.substr(0, end)), &ResultKind::name);
  const std::size_t next = opening.find_first_not_of("\" ", end);
  if (kind == kinds.end() || next == kNone) return {};
  return {.kind = &*kind,
          .separator = kSeparators.find(opening[next]) == kNone ? kBlanks : opening[next]};
}

std::vector<std::string> column_names(const Fields& fields) {
  std::vector<std::string> names;
  for (const std::string_view field : fields) {
    names.push_back(boost::algorithm::replace_all_copy(lower_case(field), " ", "_"));
  }
  while (!names.empty() && names.back().empty()) names.pop_back();
  return names;
}

// The result that has most of these columns, if most of them are its own.
const ResultKind* kind_with(const std::vector<std::string>& names) {
  const ResultKind* best = nullptr;
  auto most = std::max<std::ptrdiff_t>(1, (std::ssize(names) - std::ranges::count(names, "")) / 3);
  for (const ResultKind& kind : result_kinds()) {
    const auto shared = std::ranges::count_if(kind.columns, [&](const std::string& column) {
      return std::ranges::count(names, column) > 0;
    });
    if (shared > most) std::tie(best, most) = std::pair(&kind, shared);
  }
  return best;
}

db::Value value_of(std::string_view field) {
  if (field.empty() || field == "NULL" || field == "null") return std::nullopt;
  return boost::algorithm::replace_all_copy(std::string(field), "\"\"", "\"");
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& file) : file_(file), lines_(lines_of(text)) {}

  SavedText parse() {
    for (; at_ < lines_.size(); ++at_) {
      const std::string_view line = lines_[at_];
      if (is_decoration(line)) continue;
      if (const Block named = block_named_by(line); is_row(named)) {
        if (named.kind != block_.kind) start_without_header(named);
        add_row();
      } else if (announces_error(line)) {
        note_error();
      } else if (!start_at_header() && block_.kind) {
        add_unnamed_row();
      }
    }
    return std::move(saved_);
  }

 private:
  [[noreturn]] void fail(std::string_view message) const {
    throw InputError(fmt::format("{}:{}: {}", file_, at_ + 1, message));
  }

  std::string_view next_line() const { return at_ + 1 < lines_.size() ? lines_[at_ + 1] : ""; }

  bool rows_are_named() const { return block_.heading->columns.front() == kNameColumn; }

  // As against a title, or a value that happens to be a result's name.
  bool is_row(const Block& named) const {
    if (!named.kind) return false;
    const std::size_t filled = count_filled(split(lines_[at_], named.separator));
    if (named.separator != kBlanks) return filled > 1 && (!block_.kind || rows_are_named());
    return named.kind == block_.kind && !block_.widths.empty();
  }

  void start(Block block, std::vector<std::string> columns) {
    block_ = std::move(block);
    block_.heading = std::make_shared<const Heading>(Heading{file_, std::move(columns), true});
    saved_.results.try_emplace(std::string(block_.kind->name));
  }

  void start_without_header(const Block& named) {
    std::vector<std::string> columns = named.kind->columns;
    columns.emplace(columns.begin(), kNameColumn);
    start(named, std::move(columns));
  }

  bool start_at_header() {
    for (const char separator : kSeparators) {
      Block block{.separator = separator};
      if (separator == kBlanks) block.widths = widths_in_ruler(next_line());
      if (separator == kBlanks && block.widths.empty()) break;
      std::vector<std::string> names = column_names(split(lines_[at_], separator));
      block.kind = kind_with(names);
      if (!block.kind) continue;
      require_columns(*block.kind, names);
      start(std::move(block), std::move(names));
      return true;
    }
    return false;
  }

  void require_columns(const ResultKind& kind, const std::vector<std::string>& names) const {
    std::vector<std::string> lacking;
    for (const std::string& column : kind.columns) {
      const auto times = std::ranges::count(names, column);
      if (times == 0) lacking.push_back("'" + column + "'");
      if (times > 1) fail(fmt::format("the column '{}' is there twice", column));
    }
    if (lacking.empty()) return;
    fail(
        fmt::format("the result '{}' lacks the column{} {}. Save all that the script of `headroom "
                    "inspect --script` returns.",
                    kind.name, lacking.size() > 1 ? "s" : "", joined(lacking)));
  }

  void note_error() {
    if (saved_.server_error.empty()) saved_.server_error = shortened(trimmed(next_line()), 200);
    block_ = {};
  }

  // Among rows that start with their result's name, any other line is a remark unless it has a
  // row's shape.
  void add_unnamed_row() {
    Fields fields;
    const bool is_whole = split(lines_[at_], block_.separator, fields);
    if (is_whole && count_filled(fields) <= 1) return;
    if (!rows_are_named()) return add_row();
    if (block_.widths.empty() && 2 * count_filled(fields) > block_.heading->columns.size() + 1) {
      fail(fmt::format("the column '{}' should hold '{}'", kNameColumn, block_.kind->name));
    }
  }

  // sqlcmd quotes nothing, so a quote that the next row finds open was only a character.
  Fields delimited_fields(std::string& row) {
    Fields fields;
    for (std::size_t lines = 1; !split(row, block_.separator, fields); ++lines) {
      if (at_ + 1 == lines_.size() || lines == kMostLinesInRow) fail("a quote is never closed");
      if (block_named_by(next_line()).kind == block_.kind) break;
      row.append("\n").append(lines_[++at_]);
    }
    return fields;
  }

  void add_row() {
    const std::size_t line = at_ + 1;
    const std::vector<std::string>& columns = block_.heading->columns;
    std::string row(lines_[at_]);
    Fields fields;
    if (block_.widths.empty()) {
      fields = delimited_fields(row);
    } else if (!split_aligned(row, block_.widths, fields)) {
      fail("the columns do not line up. Give sqlcmd a separator: -s \",\"");
    }
    while (fields.size() > columns.size() && fields.back().empty()) fields.pop_back();
    const bool text_is_last =
        block_.kind->ends_in_text && columns.back() == block_.kind->columns.back();
    if (fields.size() < columns.size()) {
      fail(fmt::format("this row of '{}' ends before its column '{}'", block_.kind->name,
                       columns[fields.size()]));
    }
    if (fields.size() > columns.size() && !text_is_last) {
      fail(
          fmt::format("this row of '{}' has {} values for {} columns. If a value holds the "
                      "separator, save the results with another one.",
                      block_.kind->name, fields.size(), columns.size()));
    }
    db::Row values;
    for (std::size_t n = 0; n < columns.size(); ++n) values.push_back(value_of(fields[n]));
    if (fields.size() > columns.size()) {
      const auto first = std::find_if(fields.begin() + std::ssize(columns) - 1, fields.end(),
                                      [](std::string_view field) { return !field.empty(); });
      values.back() = std::string(first->data(), fields.back().data() + fields.back().size());
    }
    saved_.results[std::string(block_.kind->name)].emplace_back(block_.heading, std::move(values),
                                                                line);
  }

  const std::string& file_;
  Fields lines_;
  std::size_t at_ = 0;
  Block block_;
  SavedText saved_;
};

}  // namespace

SavedText parse_saved(std::string_view text, const std::string& file) {
  return Parser(text, file).parse();
}

}  // namespace headroom::sqlserver
