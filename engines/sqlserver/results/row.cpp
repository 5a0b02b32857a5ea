#include "engines/sqlserver/results/row.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/core.h>

#include "base/error.h"
#include "base/table_text.h"
#include "base/text.h"
#include "base/utf8.h"

namespace headroom::sqlserver {
namespace {

constexpr double kLargestCount = 9e18;  // a bigint
constexpr std::size_t kCutAt = 256;

// 1,234,567 but not 0,125 or 1234,567.
bool is_grouped(std::string_view digits, char mark) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  const Fields groups = split(digits, mark);
  const auto has_three = [](std::string_view group) { return group.size() == 3; };
  return groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 && digits[0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), has_three);
}

// With a decimal point, and nothing between the thousands.
std::string plain_number(std::string text, bool is_whole) {
  for (const char* filler : {" ", "\u00A0", "\u202F", "'", "\u2019", "%"}) {
    boost::algorithm::erase_all(text, filler);
  }
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string::npos) return text;
  const char mark = text[last];
  const char other = mark == '.' ? ',' : '.';
  if ((is_whole || text.find(mark) < last) && is_grouped(text, mark)) {
    std::erase(text, mark);
    return text;
  }
  if (is_grouped(text.substr(0, last), other)) std::erase(text, other);
  std::ranges::replace(text, mark, '.');
  return text;
}

// As Windows counts them.
std::size_t utf16_length(std::string_view text) {
  std::size_t length = 0;
  while (!text.empty()) length += take_character(text) > 0xFFFF ? 2 : 1;
  return length;
}

// What is cut may have ended in blanks, which were trimmed. Then it is known by how it ends.
bool seems_cut(std::string_view text) {
  constexpr std::size_t kShortest = 200;
  const std::size_t length = utf16_length(text);
  const auto is_open = [&](char opener, char closer) {
    return std::ranges::count(text, opener) > std::ranges::count(text, closer);
  };
  return length >= kCutAt - 1 ||
         (length >= kShortest && (is_open('(', ')') || is_open('[', ']') || text.ends_with(',')));
}

}  // namespace

bool Row::has(std::string_view column) const {
  return std::ranges::count(heading_->columns, column) > 0;
}

const db::Value& Row::value(std::string_view column) const {
  const auto found = std::ranges::find(heading_->columns, column);
  if (found == heading_->columns.end()) {
    throw InputError(fmt::format("{}: there is no column '{}'", heading_->origin, column));
  }
  return values_.at(found - heading_->columns.begin());
}

void Row::refuse(std::string_view column, std::string_view expected) const {
  throw InputError(fmt::format("{}:{}: the column '{}' should hold {}, not '{}'", heading_->origin,
                               line_, column, expected,
                               shortened(value(column).value_or("NULL"), 40)));
}

std::string Row::text(std::string_view column) const { return value(column).value_or(""); }

std::string Row::name(std::string_view column) const {
  if (text(column).empty()) refuse(column, "a name");
  return text(column);
}

std::optional<double> Row::parse(std::string_view column, bool is_whole) const {
  if (!value(column)) return std::nullopt;
  const std::string digits = is_saved() ? plain_number(text(column), is_whole) : text(column);
  double parsed = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), parsed);
  if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(parsed)) {
    refuse(column, "a number");
  }
  return parsed;
}

std::optional<double> Row::whole(std::string_view column) const { return parse(column, true); }

std::optional<double> Row::number(std::string_view column) const { return parse(column, false); }

double Row::count(std::string_view column) const {
  const double counted = whole(column).value_or(0);
  if (counted < 0 || counted > kLargestCount) refuse(column, "a count");
  return counted;
}

double Row::needed_count(std::string_view column) const {
  if (!value(column)) refuse(column, "a count");
  return count(column);
}

double Row::needed_number(std::string_view column) const {
  if (!value(column)) refuse(column, "a number");
  return number(column).value_or(0);
}

std::optional<double> Row::share(std::string_view column) const {
  const std::optional<double> percent = number(column);
  if (!percent) return std::nullopt;
  if (*percent < 0 || *percent > 100) refuse(column, "a percentage from 0 to 100");
  return *percent / 100;
}

bool Row::flag(std::string_view column) const {
  const std::string word = lower_case(text(column));
  const auto is_among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  // PowerShell writes a bit as True or False, which Excel then translates.
  if (is_among({"true", "wahr", "vrai", "verdadero", "yes"})) return true;
  if (is_among({"false", "falsch", "faux", "falso", "no"})) return false;
  const double bit = count(column);
  if (bit > 1) refuse(column, "0 or 1");
  return bit > 0;
}

bool mark_cut_text(Rows& rows) {
  if (rows.empty() || !rows.front().is_saved()) return false;
  bool has_cut = false;
  for (const char* column : {"statement_text", "key_columns", "included_columns",
                             "filter_definition", "equality_columns", "inequality_columns"}) {
    const auto is_longer = [&](const Row& row) { return utf16_length(row.text(column)) > kCutAt; };
    if (!rows.front().has(column) || std::ranges::any_of(rows, is_longer)) continue;
    for (Row& row : rows) {
      if (!seems_cut(row.text(column))) continue;
      if (!row.has("statement_text")) {
        throw InputError(fmt::format("{}:{}: the column '{}' was cut at {} characters. {}",
                                     row.heading_->origin, row.line_, column, kCutAt,
                                     kHowNotToCut));
      }
      has_cut = row.is_cut_ = true;
    }
  }
  return has_cut;
}

Rows rows_of(db::Result result, std::string_view query) {
  const auto heading = std::make_shared<const Heading>(
      Heading{fmt::format("the server's answer to '{}'", query), std::move(result.columns)});
  Rows rows;
  for (db::Row& values : result.rows)
    rows.emplace_back(heading, std::move(values), rows.size() + 1);
  return rows;
}

}  // namespace headroom::sqlserver
