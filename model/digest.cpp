#include "model/digest.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "model/units.h"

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
  constexpr double kEndOfYear9999 = 253402300799;
  const auto time = static_cast<std::time_t>(std::clamp(seconds, 0.0, kEndOfYear9999));
  std::tm date{};
  gmtime_r(&time, &date);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(),
                date.tm_year + 1900 == kUnknownYear ? "%b %d %T" : "%F %T", &date);
  return text.data();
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

bool Digest::has_dialect(Dialect dialect) const {
  return std::ranges::any_of(
      files, [&](const LogFile& file) { return file.entries > 0 && file.dialect == dialect; });
}

}  // namespace headroom
