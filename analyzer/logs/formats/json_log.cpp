#include <array>

#include "analyzer/logs/formats/formats.h"
#include "analyzer/logs/formats/json_fields.h"
#include "analyzer/logs/formats/languages.h"
#include "base/dates.h"
#include "base/scanning.h"

// PostgreSQL's jsonlog, and the records that CloudNativePG and Azure make of a csvlog.
namespace headroom::analyzer::logs {
namespace {

struct Record {
  std::string_view time, process, database, severity, code, message, detail, context, statement;
};

constexpr auto kKeys = std::to_array<std::pair<std::string_view, std::string_view Record::*>>({
    {"timestamp", &Record::time},
    {"log_time", &Record::time},
    {"pid", &Record::process},
    {"process_id", &Record::process},
    {"processId", &Record::process},
    {"dbname", &Record::database},
    {"database_name", &Record::database},
    {"error_severity", &Record::severity},
    {"errorLevel", &Record::severity},
    {"state_code", &Record::code},
    {"sql_state_code", &Record::code},
    {"sqlerrcode", &Record::code},
    {"message", &Record::message},
    {"detail", &Record::detail},
    {"context", &Record::context},
    {"statement", &Record::statement},
    {"query", &Record::statement},
});

Record record_in(std::string_view line, Chunk& chunk) {
  Record record;
  while (const std::optional<JsonField> field = take_json_field(line)) {
    for (const auto& [key, member] : kKeys) {
      if (key != field->key) continue;
      record.*member = unescape_json(field->value, chunk.writable(field->value.data()));
    }
  }
  return record;
}

bool is_json_start(std::string_view /*previous*/, std::string_view line,
                   const LineStyle& /*style*/) {
  return line.starts_with('{') && contains(line, "\"message\"") &&
         (contains(line, "\"error_severity\"") || contains(line, "\"errorLevel\""));
}

void parse_json(Chunk& chunk, const LineStyle& /*style*/) {
  for (std::string_view rest = chunk.text; !rest.empty(); ++chunk.lines) {
    const std::string_view line = take_line(rest);
    if (is_blank(line)) continue;
    Record record = record_in(line, chunk);
    const std::optional<SpelledLabel> severity = label_ending(record.severity);
    if (!severity || record.message.empty()) {
      ++chunk.skipped_lines;
      continue;
    }
    chunk.entries.push_back({.line = chunk.lines,
                             .at = take_time(record.time),
                             .session = session_number(record.process),
                             .severity = severity->label,
                             .code = record.code,
                             .database = record.database,
                             .message = record.message,
                             .detail = record.detail,
                             .context = record.context,
                             .sql = record.statement});
  }
}

}  // namespace

const Format kJsonLog{"jsonlog", Dialect::postgres, is_json_start, parse_json};

}  // namespace headroom::analyzer::logs
