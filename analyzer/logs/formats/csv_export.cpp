#include "analyzer/logs/formats/csv_export.h"

#include <algorithm>
#include <utility>

#include "analyzer/logs/limits.h"
#include "base/dates.h"
#include "base/scanning.h"
#include "base/table_text.h"
#include "base/text.h"

namespace headroom::analyzer::logs {
namespace {

std::optional<std::size_t> column_among(const Fields& names,
                                        std::initializer_list<std::string_view> wanted) {
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (std::ranges::count(wanted, lower_case(names[at])) > 0) return at;
  }
  return std::nullopt;
}

std::string with_single_quotes(std::string_view field) {
  std::string text;
  while (contains(field, "\"\"")) text.append(take_until(field, "\"\"")).append("\"");
  return text.append(field);
}

// CloudWatch counts milliseconds.
std::string time_in_export(std::string_view field) {
  constexpr std::size_t kDigitsOfMilliseconds = 13;
  std::string_view rest = field;
  if (take_time(rest)) return std::string(field.substr(0, field.size() - rest.size()));
  const std::optional<double> count = take_number(rest);
  if (!count || !rest.empty() || field.size() != kDigitsOfMilliseconds) return "";
  return format_date(*count / 1000, "%F %T.").append(field.substr(field.size() - 3));
}

}  // namespace

std::optional<CsvExport> CsvExport::under(std::string_view header) {
  if (contains(header, ":  ") || (is_json(header) && !header.starts_with('"'))) return std::nullopt;
  for (const char separator : {',', ';', '\t'}) {
    const Fields names = split(header, separator);
    const auto text = column_among(names, {"message", "@message", "textpayload", "log"});
    if (!text) continue;
    CsvExport table;
    table.header_ = header;
    table.separator_ = separator;
    table.columns_ = names.size();
    table.text_column_ = *text;
    table.time_column_ = column_among(names, {"timestamp", "@timestamp", "time", "timegenerated"});
    return table;
  }
  return std::nullopt;
}

std::optional<Piece> CsvExport::add_line(std::string_view line) {
  Fields fields;
  if (row_.empty()) {
    if (line == header_ || line.find_first_not_of(",; \t") == kNowhere) return std::nullopt;
    row_ = line;
    if (!split(row_, separator_, fields)) return std::nullopt;
  } else {
    row_.append("\n").append(line);
    if (std::ranges::count(line, '"') % 2 == 0 && row_.size() < kMaxEntryBytes) return std::nullopt;
    split(row_, separator_, fields);
  }
  Piece piece{.wrapper = "CSV"};
  if (fields.size() <= text_column_) {
    piece.text = row_;
  } else if (fields.size() > columns_ && text_column_ + 1 == columns_) {  // it lacks its quotes
    std::string_view rest = row_;
    for (std::size_t column = 0; column < text_column_; ++column)
      take_until(rest, {&separator_, 1});
    piece.text = rest;
  } else {
    piece.text = with_single_quotes(fields[text_column_]);
  }
  if (time_column_ && *time_column_ < fields.size())
    piece.time = time_in_export(fields[*time_column_]);
  row_.clear();
  return piece;
}

}  // namespace headroom::analyzer::logs
