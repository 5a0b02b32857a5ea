#include "analyzer/logs/sqlserver/trace_event.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace headroom::analyzer::logs {
namespace {

struct KnownError {
  int number;
  LogEvent kind;
  const char* words;
};

const KnownError* known_error(int number) {
  using enum LogEvent;
  static constexpr auto kErrors = std::to_array<KnownError>({
      {kSchedulerBusy, refused_connections, "'The scheduler server is busy'"},
      {kCannotConnect, refused_connections, "a failure to connect"},
      {kNoFreeConnection, refused_connections, "a wait for a pooled connection that timed out"},
      {0, other_errors, "an error without a number"},
      {547, other_errors, "a constraint was violated"},
      {701, memory_errors, "not enough memory"},
      {802, memory_errors, "not enough memory in the buffer pool"},
      {823, storage_errors, "the system failed a read or write"},
      {824, storage_errors, "a damaged page"},
      {1101, disk_full_errors, "no room in the filegroup"},
      {1105, disk_full_errors, "no room in the filegroup"},
      {1204, memory_errors, "no memory for locks"},
      {kDeadlockVictim, deadlocks, "chosen as a deadlock's victim"},
      {kLockTimeout, lock_timeouts, "a lock timeout"},
      {1827, disk_full_errors, "the edition's cap on size"},
      {2601, other_errors, "a duplicate key"},
      {2627, other_errors, "a duplicate key"},
      {3906, other_errors, "the database is read-only"},
      {3960, serialization_failures, "an update conflict"},
      {8645, memory_errors, "a wait for memory timed out"},
      {9002, disk_full_errors, "the log is full"},
      {10928, refused_connections, "the tier's limit on workers or sessions"},
      {10929, refused_connections, "the server is too busy"},
      {10936, refused_connections, "the pool's limit on workers"},
      {17809, refused_connections, "too many connections"},
      {18456, other_errors, "a login failed"},
      {40501, refused_connections, "the service is busy"},
      {40544, disk_full_errors, "the database's size quota"},
  });
  const auto* found = std::ranges::find(kErrors, number, &KnownError::number);
  return found == kErrors.end() ? nullptr : found;
}

}  // namespace

LogEvent kind_of_error(int number) {
  const KnownError* known = known_error(number);
  return known ? known->kind : LogEvent::other_errors;
}

std::string name_of_error(int number) {
  const KnownError* known = known_error(number);
  if (!known) return fmt::format("error {}", number);
  return number <= 0 ? known->words : fmt::format("error {} ({})", number, known->words);
}

}  // namespace headroom::analyzer::logs
