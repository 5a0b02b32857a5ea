#include <array>

#include "analyzer/logs/formats/formats.h"
#include "analyzer/logs/formats/languages.h"
#include "base/dates.h"
#include "base/scanning.h"
#include "base/text.h"

// PostgreSQL's csvlog. Records are known by their first fields and not by counting quotes, so one
// that is cut off does not swallow the rest.
namespace headroom::analyzer::logs {
namespace {

// Later versions add columns only at the end.
enum Column : std::size_t {
  kTime = 0,
  kDatabase = 2,
  kProcess = 3,
  kSessionId = 5,
  kSeverity = 11,
  kCode = 12,
  kMessage = 13,
  kDetail = 14,
  kContext = 18,
  kQuery = 19,
  kColumns
};

// The server writes commas, and a spreadsheet may save it with the others. No time holds any.
std::string_view separator_of(std::string_view record) {
  const std::size_t at = record.find_first_of(",;\t");
  return at == kNowhere ? "," : record.substr(at, 1);
}

// Without its outer quotes; those inside stay doubled. Leaves the separator.
std::string_view take_field(std::string_view& text, std::string_view separator) {
  while (take(text, " ")) {
  }
  if (!take(text, "\""))
    return trimmed(take_while(text, [&](char c) { return c != separator[0] && c != '\n'; }));
  std::size_t end = text.find('"');
  while (end != kNowhere && text.substr(end).starts_with("\"\"")) end = text.find('"', end + 2);
  const std::string_view content = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), content.size() + 1));
  return content;
}

bool is_csv_start(std::string_view /*previous*/, std::string_view line,
                  const LineStyle& /*style*/) {
  if (line.empty() || (!is_digit(line[0]) && line[0] != '"')) return false;
  const std::string_view separator = separator_of(line);
  std::string_view field = take_field(line, separator);
  if (!take_time(field)) return false;
  for (std::size_t column = 1; column <= kSessionId; ++column) {
    if (!take(line, separator)) return false;
    field = take_field(line, separator);
  }
  return field.size() > 9 && field[8] == '.' && line.starts_with(separator);
}

std::string_view undoubled(std::string_view field, Chunk& chunk) {
  if (!contains(field, "\"")) return field;
  char* const start = chunk.writable(field.data());
  char* end = start;
  for (std::size_t at = 0; at < field.size(); at += end[-1] == '"' ? 2 : 1) *end++ = field[at];
  return {start, end};
}

std::uint64_t filled_lines_in(std::string_view text) {
  std::uint64_t count = 0;
  while (!text.empty()) count += is_blank(take_line(text)) ? 0 : 1;
  return count;
}

// `record` may be followed by lines that are not of the log.
void add_csv_entry(std::string_view record, std::uint64_t line, Chunk& chunk) {
  std::array<std::string_view, kColumns> fields;
  const std::string_view separator = separator_of(record);
  std::size_t column = 0;
  do {
    const std::string_view field = take_field(record, separator);
    if (column < kColumns) fields[column++] = field;
  } while (take(record, separator));
  take_line(record);
  chunk.skipped_lines += filled_lines_in(record);
  const std::optional<SpelledLabel> severity = label_ending(fields[kSeverity]);
  if (column <= kMessage || !severity) {
    ++chunk.skipped_lines;
    return;
  }
  chunk.entries.push_back({.line = line,
                           .at = take_time(fields[kTime]),
                           .session = session_number(fields[kProcess]),
                           .severity = severity->label,
                           .code = fields[kCode],
                           .database = fields[kDatabase],
                           .message = undoubled(fields[kMessage], chunk),
                           .detail = undoubled(fields[kDetail], chunk),
                           .context = undoubled(fields[kContext], chunk),
                           .sql = undoubled(fields[kQuery], chunk)});
}

void parse_csv(Chunk& chunk, const LineStyle& style) {
  const char* start = nullptr;
  std::uint64_t first_line = 0;
  std::string_view rest = chunk.text;
  for (; !rest.empty(); ++chunk.lines) {
    const std::string_view line = take_line(rest);
    if (is_csv_start({}, line, style)) {
      if (start != nullptr) add_csv_entry({start, line.data()}, first_line, chunk);
      start = line.data();
      first_line = chunk.lines;
    } else if (start == nullptr && !is_blank(line)) {
      ++chunk.skipped_lines;
    }
  }
  if (start != nullptr) add_csv_entry({start, rest.data()}, first_line, chunk);
}

}  // namespace

const Format kCsvLog{"csvlog", Dialect::postgres, is_csv_start, parse_csv};

}  // namespace headroom::analyzer::logs
