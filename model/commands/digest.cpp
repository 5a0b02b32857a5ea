#include "model/commands/digest.h"

#include <array>

#include "base/dates.h"
#include "base/units.h"
#include "model/traits.h"

namespace headroom {

std::string_view name_of(LogEvent event) {
  constexpr auto kNames = std::to_array<std::string_view>({"timeouts",
                                                           "cancellations",
                                                           "lock_timeouts",
                                                           "deadlocks",
                                                           "serialization_failures",
                                                           "other_errors",
                                                           "resends",
                                                           "lock_waits",
                                                           "connections",
                                                           "refused_connections",
                                                           "temporary_files",
                                                           "autovacuums",
                                                           "aggressive_autovacuums",
                                                           "cancelled_autovacuums",
                                                           "autoanalyzes",
                                                           "checkpoints",
                                                           "early_checkpoints",
                                                           "crash_reports",
                                                           "disk_full_errors",
                                                           "memory_errors",
                                                           "storage_errors"});
  static_assert(kNames.size() == static_cast<std::size_t>(LogEvent::storage_errors) + 1);
  return kNames[static_cast<std::size_t>(event)];
}

std::uint64_t count_of(const LogEvents& events, LogEvent event) {
  const auto found = events.find(event);
  return found == events.end() ? 0 : found->second;
}

std::string format_log_time(double seconds) {
  const bool has_year = format_date(seconds, "%Y") != std::to_string(kUnknownYear);
  return format_date(seconds, has_year ? "%F %T" : "%b %d %T");
}

std::optional<double> LoggedStatement::mean_ms() const {
  return timed_calls > 0 && total_ms ? std::optional(ratio(*total_ms, timed_calls)) : std::nullopt;
}

std::uint64_t Digest::lines() const {
  std::uint64_t sum = 0;
  for (const LogFile& file : files) sum += file.lines;
  return sum;
}

std::uint64_t Digest::skipped_lines() const {
  std::uint64_t sum = 0;
  for (const LogFile& file : files) sum += file.skipped_lines;
  return sum;
}

bool Digest::has_events() const { return !files.empty() && traits_of(dialect()).logs_events; }

Dialect Digest::dialect() const {
  for (const LogFile& file : files) {
    if (traits_of(file.dialect).logs_events) return file.dialect;
  }
  return files.empty() ? Dialect{} : files.front().dialect;
}

}  // namespace headroom
