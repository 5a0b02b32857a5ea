#include "analyzer/logs/formats/formats.h"
#include "base/dates.h"
#include "base/scanning.h"
#include "base/text.h"

// The slow log of MySQL, MariaDB and Percona Server: lines that start with #, then a statement.
namespace headroom::analyzer::logs {
namespace {

constexpr std::string_view kCommand = "# administrator command: ";

bool is_header(std::string_view line) {
  return line.starts_with('#') && !line.starts_with(kCommand);
}

bool is_slow_start(std::string_view previous, std::string_view line, const LineStyle& /*style*/) {
  if (!line.starts_with("# ") || is_header(previous)) return false;
  return line.starts_with("# Time: ") || line.starts_with("# User@Host: ") ||
         line.starts_with("# Query_time: ") || line.starts_with("# Thread_id: ");
}

// The server writes three such lines each time that it opens the file.
bool is_banner(std::string_view line) {
  return line.ends_with("started with:") || line.starts_with("Tcp port: ") ||
         line.starts_with("TCP Port: ") || (line.starts_with("Time") && line.ends_with("Argument"));
}

void count_skipped(std::string_view text, Chunk& chunk) {
  while (!text.empty()) {
    const std::string_view line = trimmed(take_line(text));
    if (!line.empty() && !is_banner(line)) ++chunk.skipped_lines;
  }
}

std::optional<double> time_in(std::string_view header) {
  std::string_view time = after(header, "# Time: ");
  const std::optional<double> in_full = take_time(time);
  return in_full ? in_full : take_short_time(time);
}

// Removes the lines that restore the session, which the client never sent.
void take_preamble(std::string_view& body, Entry& entry) {
  std::string_view rest = body;
  std::string_view line = take_line(rest);
  if (line.starts_with("use ") && !is_blank(rest)) {
    entry.database = between(line, "use ", ";");
    body = rest;
    line = take_line(rest);
  }
  const bool restores = line.starts_with("SET timestamp=") || line.starts_with("SET insert_id=") ||
                        line.starts_with("SET last_insert_id=");
  if (!restores || is_blank(rest)) return;
  if (const std::optional<double> time = number_after(line, "timestamp=")) entry.at = time;
  body = rest;
}

// The server ends each statement with a semicolon, so what follows the last is a stranger's.
std::string_view take_statement(std::string_view& body) {
  std::size_t end = body.rfind(contains(body, ";\n") ? ";\n" : ";");
  if (const std::size_t banner = body.find("started with:\n"); banner != kNowhere) {
    end = std::min(body.rfind(";\n", banner), body.rfind('\n', banner));
  }
  const std::string_view statement = body.substr(0, end);
  body.remove_prefix(statement.size());
  take_line(body);
  return statement;
}

void add_slow_entry(std::string_view record, std::uint64_t line, Chunk& chunk) {
  std::string_view body = record;
  while (is_header(body)) take_line(body);
  const std::string_view header = record.substr(0, record.size() - body.size());
  if (!number_after(header, "Query_time:")) return count_skipped(record, chunk);
  const auto thread = number_after(header, contains(header, " Id:") ? " Id:" : "Thread_id:");
  Entry entry{.line = line,
              .at = time_in(header),
              .session = static_cast<std::uint64_t>(thread.value_or(0)),
              .severity = Label::slow,
              .message = header};
  take_preamble(body, entry);
  if (body.starts_with(kCommand)) body.remove_prefix(2);
  entry.sql = take_statement(body);
  count_skipped(body, chunk);
  chunk.entries.push_back(entry);
}

void parse_slow(Chunk& chunk, const LineStyle& style) {
  std::string_view rest = chunk.text;
  const char* start = rest.data();
  std::uint64_t first_line = 0;
  for (std::string_view previous; !rest.empty(); ++chunk.lines) {
    const std::string_view line = take_line(rest);
    // A header that was cut off runs into the next.
    if (is_slow_start(previous, line, style) ||
        (is_header(previous) && line.starts_with("# Time: "))) {
      add_slow_entry({start, line.data()}, first_line, chunk);
      start = line.data();
      first_line = chunk.lines;
    }
    previous = line;
  }
  add_slow_entry({start, rest.data()}, first_line, chunk);
}

}  // namespace

const Format kSlowLog{"slow log", Dialect::mysql, is_slow_start, parse_slow};
const Format kMariadbSlowLog{"slow log", Dialect::mariadb, is_slow_start, parse_slow};

}  // namespace headroom::analyzer::logs
