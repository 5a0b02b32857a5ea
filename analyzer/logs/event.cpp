#include "analyzer/logs/event.h"

#include <array>

#include "analyzer/logs/formats/json_fields.h"
#include "analyzer/logs/formats/languages.h"
#include "base/scanning.h"
#include "base/table_text.h"
#include "sql/fingerprint.h"
#include "sql/lexer.h"

namespace headroom::analyzer::logs {
namespace {

using Kind = Event::Kind;

struct Sign {
  std::string_view text;
  LogEvent event;
};

constexpr auto kUpkeep = std::to_array<Sign>({
    {"connection authorized: ", LogEvent::connections},
    {"temporary file: ", LogEvent::temporary_files},
    {"automatic vacuum ", LogEvent::autovacuums},
    {"automatic aggressive vacuum ", LogEvent::aggressive_autovacuums},
    {"automatic analyze ", LogEvent::autoanalyzes},
    {"checkpoint complete: ", LogEvent::checkpoints},
    {"checkpoints are occurring too frequently", LogEvent::early_checkpoints},
});

constexpr auto kErrors = std::to_array<Sign>({
    {"canceling statement due to statement timeout", LogEvent::timeouts},
    {"terminating connection due to transaction timeout", LogEvent::timeouts},
    {"canceling statement due to user request", LogEvent::cancellations},
    {"canceling statement due to lock timeout", LogEvent::lock_timeouts},
    {"canceling autovacuum task", LogEvent::cancelled_autovacuums},
    {"deadlock detected", LogEvent::deadlocks},
    {"could not serialize access", LogEvent::serialization_failures},
    {"sorry, too many clients already", LogEvent::refused_connections},
    {"remaining connection slots are reserved", LogEvent::refused_connections},
    {"too many connections for ", LogEvent::refused_connections},
});

// The server's own troubles, which it logs at any level.
constexpr auto kTroubles = std::to_array<Sign>({
    {"terminating any other active server processes", LogEvent::crash_reports},
    {"database system was not properly shut down", LogEvent::crash_reports},
    {"out of memory", LogEvent::memory_errors},
    {"out of shared memory", LogEvent::memory_errors},
    {"could not resize shared memory segment", LogEvent::memory_errors},
    {"invalid page in block ", LogEvent::storage_errors},
    {"could not read block ", LogEvent::storage_errors},
    {"missing chunk number ", LogEvent::storage_errors},
    {"could not access status of transaction ", LogEvent::storage_errors},
});
// What the system gave as its reason, after "could not ...".
constexpr auto kSystemErrors = std::to_array<Sign>({
    {": No space left on device", LogEvent::disk_full_errors},
    {": Disk quota exceeded", LogEvent::disk_full_errors},
    {": Cannot allocate memory", LogEvent::memory_errors},
    {": Input/output error", LogEvent::storage_errors},
});

// SQLSTATEs, for a language that we do not know, and the error numbers of a slow log.
constexpr auto kCodes = std::to_array<Sign>({
    {"57014", LogEvent::cancellations},
    {"40P01", LogEvent::deadlocks},
    {"53300", LogEvent::refused_connections},
    {"53100", LogEvent::disk_full_errors},
    {"53200", LogEvent::memory_errors},
    {"XX001", LogEvent::storage_errors},
    {"XX002", LogEvent::storage_errors},
});
constexpr auto kErrorNumbers = std::to_array<Sign>({
    {"3024", LogEvent::timeouts},
    {"1969", LogEvent::timeouts},
    {"1317", LogEvent::cancellations},
    {"1205", LogEvent::lock_timeouts},
    {"1213", LogEvent::deadlocks},
    {"1021", LogEvent::disk_full_errors},
    {"1114", LogEvent::disk_full_errors},
    {"1037", LogEvent::memory_errors},
    {"1038", LogEvent::memory_errors},
    {"1041", LogEvent::memory_errors},
});

template <std::size_t size>
std::optional<LogEvent> signed_by(std::string_view text, const std::array<Sign, size>& signs) {
  for (const Sign& sign : signs) {
    if (text.starts_with(sign.text)) return sign.event;
  }
  return std::nullopt;
}

// A function's RAISE can say anything.
std::optional<LogEvent> trouble_in(std::string_view text, const Entry& entry) {
  if (entry.severity == Label::panic) return LogEvent::crash_reports;
  if (contains(entry.context, "RAISE")) return std::nullopt;
  if (const std::optional<LogEvent> trouble = signed_by(text, kTroubles)) return trouble;
  if (entry.severity == Label::log &&
      contains(between(text, " (PID ", ":"), ") was terminated by "))
    return LogEvent::crash_reports;
  if (!text.starts_with("could not ")) return std::nullopt;
  for (const Sign& sign : kSystemErrors) {
    if (contains(text, sign.text)) return sign.event;
  }
  return std::nullopt;
}

// "S_1/C_2: SELECT 1"
bool read_named(std::string_view text, Kind kind, Event& event) {
  const std::size_t colon = text.find(text.ends_with(':') ? ":" : ": ");
  if (colon == kNowhere) return false;
  event.kind = kind;
  event.is_prepared = !text.starts_with("<unnamed>");
  event.sql = text.substr(colon + 1);
  take(event.sql, " ");
  return true;
}

bool read_statement(std::string_view text, Kind kind, Event& event) {
  if (take(text, "statement:")) {
    take(text, " ");
    event.kind = kind;
    event.sql = text;
    return true;
  }
  if (take(text, "execute fetch from ")) return read_named(text, Kind::fetched, event);
  return take(text, "execute ") && read_named(text, kind, event);
}

// In the text format, the statement ends where the first step of the plan begins.
void read_plan(std::string_view text, Event& event, std::deque<std::string>& rewritten) {
  if (!event.entry->context.empty()) return;  // its time is a part of its caller's
  event.kind = Kind::explained;
  take_while(text, is_space);
  const bool is_json = take(text, "{");
  take_while(text, is_space);
  // YAML quotes its strings as JSON does.
  if (is_json ? take(text, "\"Query Text\": \"") : take(text, "Query Text: \"")) {
    std::string& sql = rewritten.emplace_back(take_json_string(text));
    event.sql = unescape_json(sql, sql.data());
  } else if (take(text, "Query Text: ")) {
    const std::size_t end = std::min(text.rfind('\n', text.find("  (cost=")), text.size());
    event.plan = text.substr(end);
    text = text.substr(0, end);
    event.sql = take_until(text, "\nQuery Parameters: ");
  }
  if (event.sql.empty()) event.kind = Kind::other;
}

bool read_duration(std::string_view text, Event& event, std::deque<std::string>& rewritten) {
  event.ms = take_number(text);
  if (!event.ms || !take(text, " ms")) return false;
  take_while(text, is_space);
  if (text.empty()) {
    event.kind = Kind::timed;
  } else if (take(text, "parse ") || take(text, "bind ")) {
    read_named(text, Kind::planned, event);
  } else if (take(text, "plan:")) {
    read_plan(text, event, rewritten);
  } else {
    read_statement(text, Kind::finished, event);
  }
  return true;
}

// "0:01:02.345"
std::optional<double> session_ms(std::string_view text) {
  double seconds = 0;
  do {
    const std::optional<double> part = take_number(text);
    if (!part) return std::nullopt;
    seconds = seconds * 60 + *part;
  } while (seconds < 1e12 && take(text, ":"));
  return seconds * 1000;
}

bool read_lock_wait(std::string_view text, Event& event) {
  take_while(text, is_digit);
  const bool waits = take(text, " still waiting for ");
  if (!waits && !take(text, " acquired ")) return false;
  event.kind = waits ? Kind::upkeep : Kind::lock_acquired;
  if (waits) event.counted = LogEvent::lock_waits;
  event.ms = number_after(text, " after ");
  return true;
}

// False for a message that we do not know.
bool read_message(Event& event, std::deque<std::string>& rewritten) {
  const Entry& entry = *event.entry;
  std::string_view text = event.message;
  if (entry.severity == Label::error || entry.severity == Label::panic) {
    event.kind = Kind::failed;
    event.counted = trouble_in(text, entry);
    if (!event.counted) event.counted = signed_by(text, kErrors);
    return event.counted.has_value();
  }
  if (take(text, "duration: ")) return read_duration(text, event, rewritten);
  if (entry.severity != Label::log) return true;
  // A function's RAISE LOG can say anything, but comes with the statement that called it.
  if (entry.sql.empty() && !contains(entry.context, "RAISE") &&
      read_statement(text, Kind::started, event)) {
    return true;
  }
  if (take(text, "process ")) return read_lock_wait(text, event);
  if (take(text, "disconnection: session time: ")) {
    event.kind = Kind::disconnected;
    event.ms = session_ms(text);
    return true;
  }
  event.counted = signed_by(text, kUpkeep);
  if (!event.counted) event.counted = trouble_in(text, entry);
  if (event.counted) event.kind = Kind::upkeep;
  return event.counted.has_value();
}

std::string_view parameters_of(const Entry& entry) {
  // Whichever language it is in, the list follows a word or two and a colon.
  constexpr std::size_t kLongestLead = 30;
  if (entry.severity == Label::error) return after(entry.context, " with parameters: ");
  const std::size_t start = entry.detail.substr(0, kLongestLead).find(": $1 = ");
  return start == kNowhere ? std::string_view() : entry.detail.substr(start + 2);
}

// MariaDB logs no error's number. A statement that it could not parse has locked and read nothing,
// and yet got a long reply. So does one that shows no rows or calls a procedure, if more slowly.
bool looks_unparsed(const Event& event, std::string_view header) {
  constexpr double kShortestComplaint = 100;
  constexpr double kLongestCallMs = 0.05;
  if (event.lock_ms != 0 || event.rows != 0 || event.rows_examined != 0) return false;
  const Token first = TokenCursor(event.sql, Dialect::mariadb).next();
  return contains(header, "QC_hit: No") && !contains(header, "rrno: ") &&
         number_after(header, "Bytes_sent:") >= kShortestComplaint &&
         !first.is_any({"show", "administrator", "prepare"}) &&
         (!first.is("call") || event.ms < kLongestCallMs);
}

Event slow_event_of(const Entry& entry) {
  const std::string_view header = entry.message.substr(0, entry.message.find("# explain"));
  const auto figure = [&](std::string_view name) { return number_after(header, name); };
  Event event{.entry = &entry,
              .kind = Kind::finished,
              .ms = figure("Query_time:").value_or(0) * 1000,
              .sql = entry.sql,
              .fingerprint = fingerprint(entry.sql, Dialect::mariadb),
              .lock_ms = figure("Lock_time:").value_or(0) * 1000,
              .rows = figure("Rows_sent:").value_or(0) + figure("Rows_affected:").value_or(0),
              .rows_examined = figure("Rows_examined:")};
  if (!contains(header, "Rows_affected:") &&
      TokenCursor(entry.sql, Dialect::mysql)
          .next()
          .is_any({"insert", "replace", "update", "delete"})) {
    event.rows.reset();
  }
  std::string_view number = after(header, "rrno: ");  // "Errno" or "Last_errno"
  number = take_while(number, is_digit);
  if (!number.empty() && number != "0") {
    event.counted = signed_by(number, kErrorNumbers).value_or(LogEvent::other_errors);
    event.message = number;
  }
  if (number == "1064" ||
      looks_unparsed(event, header)) {  // a syntax error, so its values may pass for names
    event.sql = "(not understood by the server)";
    event.fingerprint = fingerprint(event.sql, Dialect::mariadb);
  }
  return event;
}

}  // namespace

Event event_of(const Entry& entry, std::deque<std::string>& rewritten) {
  if (entry.severity == Label::slow) return slow_event_of(entry);
  Event event{.entry = &entry, .message = entry.message, .sql = entry.sql};
  if (!read_message(event, rewritten)) {
    std::optional<std::string> english = in_english(entry.message);
    // JSON's escapes hide these marks until now.
    if (!english && find_screen_mark(entry.message) != kNowhere)
      english = without_screen_marks(entry.message);
    if (english) {
      event.message = rewritten.emplace_back(std::move(*english));
      read_message(event, rewritten);
    }
  }
  if (event.kind == Kind::other) return event;
  if (event.kind == Kind::failed && !event.counted) {
    event.counted = signed_by(entry.code, kCodes).value_or(LogEvent::other_errors);
  }
  event.parameters = parameters_of(entry);
  const bool has_statement =
      !event.sql.empty() || event.kind == Kind::started || event.kind == Kind::finished;
  if (has_statement) event.fingerprint = fingerprint(event.sql, Dialect::postgres);
  return event;
}

}  // namespace headroom::analyzer::logs
