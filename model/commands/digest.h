#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/account.h"
#include "model/dialect.h"
#include "model/server/cut_off.h"

// What a server's logs tell, without their literals. Times are seconds since 1970 on the log's own
// clock, whatever its zone.
namespace headroom {

enum class LogEvent {
  timeouts,       // of statements, by the server
  cancellations,  // by the client, which is how most drivers time out
  lock_timeouts,
  deadlocks,
  serialization_failures,
  other_errors,
  resends,  // of the very statement that had just failed in one of the first five ways
  lock_waits,
  connections,          // authorised ones
  refused_connections,  // for want of a free one
  temporary_files,
  autovacuums,
  aggressive_autovacuums,  // those that freeze old rows; not among `autovacuums`
  cancelled_autovacuums,
  autoanalyzes,
  checkpoints,
  early_checkpoints,  // which the server says come too often
  crash_reports,      // a PANIC, a process that was killed, a recovery; one crash has several
  disk_full_errors,
  memory_errors,
  storage_errors,  // a page or a file is damaged, or cannot be read
};

// A kind that was never logged is absent. It may have happened all the same.
using LogEvents = std::map<LogEvent, std::uint64_t>;

// The enumerator's name, as in report.json.
std::string_view name_of(LogEvent event);
std::uint64_t count_of(const LogEvents& events, LogEvent event);

// Stands for the year that syslog leaves out. It is a leap year.
constexpr int kUnknownYear = 1972;
// "2024-03-01 14:05:09"
std::string format_log_time(double seconds);

struct LogFile {
  std::string name;
  std::string format;  // "stderr", "csvlog", "jsonlog", "slow log"; empty where none was found
  Dialect dialect{};
  std::string wrapper;  // around the server's own lines: "syslog", "container", "JSON"
  std::string prefix;   // the log_line_prefix, with … for the fields that we do not use
  std::uint64_t lines = 0;
  std::uint64_t skipped_lines = 0;  // that belong to no entry
  std::uint64_t entries = 0;
  bool is_newest_first = false;
  std::optional<std::string> damage;  // why it could not be read to its end
  std::optional<double> first_at;
  std::optional<double> last_at;
};

// A class of statements: those that differ only in their literals.
struct LoggedStatement {
  std::string sql;
  std::uint64_t calls = 0;
  std::uint64_t timed_calls = 0;   // those that were logged with a duration
  std::optional<double> total_ms;  // of those; empty where the log has no durations at all
  std::optional<double> p50_ms;
  std::optional<double> p95_ms;
  std::optional<double> p99_ms;
  std::optional<double> max_ms;
  std::optional<double> planning_ms;  // parse and bind, where logged apart; not in total_ms
  std::optional<double> lock_ms;      // at least
  std::optional<double> temporary_bytes;
  std::optional<double> rows;  // sent or changed
  std::optional<double> rows_examined;
  std::optional<double> logical_reads;
  LogEvents events;
  std::uint64_t most_failures_in_a_row = 0;  // of one statement and its resends
  std::optional<double> last_failure_at;
  std::optional<double> timed_out_after_ms;  // where the log has the start too
  std::optional<std::string> blocked_by;     // what the holder of its lock had last sent
  std::optional<std::string> plan;           // the steps of the slowest that auto_explain logged
  std::optional<std::string> example;        // the slowest call with its literals, if asked for
  AccountEntry entry;

  std::optional<double> mean_ms() const;
};

struct LogSlice {
  double at = 0;  // its start
  std::uint64_t statements = 0;
  std::optional<double> total_ms;
  std::optional<double> max_ms;
  LogEvents events;
};

struct LoggedError {
  std::string message;  // without its values
  std::uint64_t count = 0;
  std::string sql;  // of the last statement to fail so, where it is safe to show
  LogEvent kind = LogEvent::other_errors;
  std::optional<double> first_at;
  std::optional<double> last_at;
};

struct LoggedDeadlock {
  std::vector<std::string> statements;
  std::string table;
  std::uint64_t count = 0;
};

struct LoggedConnections {
  std::map<std::string, std::uint64_t> by_client;  // "user@database (application)"
  std::uint64_t peak_in_a_second = 0;
  std::uint64_t seconds_with_any = 0;
  std::uint64_t ended = 0;  // sessions whose length was logged
  std::optional<double> median_session_ms;
};

// Autovacuum's visits to one table.
struct LoggedVacuums {
  std::string table;
  LogEvents events;
  double total_ms = 0;
  double longest_ms = 0;
  double rows_removed = 0;
  // After the last one.
  std::optional<double> rows_left;
  std::optional<double> dead_rows_left;  // that some snapshot could still see
};

// What is particular to SQL Server's traces, and to the log of a scheduler that runs on it.
struct Traced {
  std::string database;          // of the first cut-off, or else the busiest; may be empty
  std::vector<CutOff> cut_offs;  // the most time first
  // Whether the files would have shown these. A trace holds only the events that it asked for.
  bool shows_timeouts = false;
  bool shows_deadlocks = false;
  std::uint64_t lost_events = 0;  // by the server's own count
  // Signs of trouble that no rule judges, a sentence each. They keep the outcome from `healthy`.
  std::vector<std::string> doubts;
};

struct Digest {
  std::vector<LogFile> files;
  std::optional<double> first_at;
  std::optional<double> last_at;
  std::uint64_t calls = 0;
  std::optional<double> total_ms;
  std::optional<double> fastest_ms;  // hints at the threshold for logging
  LogEvents events;
  std::optional<double> lock_ms;
  std::optional<double> temporary_bytes;
  std::vector<LoggedStatement> statements;  // most time first
  double slice_seconds = 0;
  std::vector<LogSlice> timeline;         // without gaps
  std::vector<LoggedError> errors;        // commonest first
  std::vector<LoggedDeadlock> deadlocks;  // commonest first
  LoggedConnections connections;
  std::vector<LoggedVacuums> vacuums;  // most time first
  std::vector<std::string> notes;      // what a reader must know of how the log was read
  std::optional<Traced> traced;

  std::uint64_t lines() const;
  std::uint64_t skipped_lines() const;
  // Some file is a server's whole log, and no slow log.
  bool has_events() const;
  // Of such a file, or else of the first.
  Dialect dialect() const;
};

// The `sql` of the class that stands for all those past the limit on their number.
constexpr std::string_view kOtherStatements = "(other statements)";

}  // namespace headroom
