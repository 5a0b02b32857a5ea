#include "model/failure.h"

#include <array>

namespace headroom {

std::string_view name_of(FailureKind kind) {
  constexpr std::array names{"timeout",       "lock_timeout",    "connect_timeout", "deadlock",
                             "serialization", "lost_connection", "unknown_commit",  "other"};
  return names.at(static_cast<std::size_t>(kind));
}

std::uint64_t count_of(const FailureCounts& counts, FailureKind kind) {
  const auto found = counts.find(kind);
  return found == counts.end() ? 0 : found->second;
}

std::uint64_t total_of(const FailureCounts& counts) {
  std::uint64_t total = 0;
  for (const auto& [kind, count] : counts) total += count;
  return total;
}

std::uint64_t timeouts_in(const FailureCounts& counts) {
  return count_of(counts, FailureKind::timeout) + count_of(counts, FailureKind::lock_timeout) +
         count_of(counts, FailureKind::connect_timeout);
}

}  // namespace headroom
