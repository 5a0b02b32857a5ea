#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace headroom {

enum class FailureKind {
  timeout,  // the statement outlasted its limit
  lock_timeout,
  connect_timeout,
  deadlock,
  serialization,
  lost_connection,  // or refused; nothing was committed
  unknown_commit,   // the connection broke while a commit may have been under way
  other,
};

// Why one try at a statement or a connection failed. Under load this is counted, not thrown.
struct Failure {
  FailureKind kind = FailureKind::other;
  std::string code;     // SQLSTATE, where the server gave one
  std::string message;  // one line
  int native_code = 0;  // the engine's own number for it, where ODBC gave one
};

// Failed tries by kind. A kind that never occurred is absent.
using FailureCounts = std::map<FailureKind, std::uint64_t>;

// The enumerator's name, as in report.json.
std::string_view name_of(FailureKind kind);

std::uint64_t count_of(const FailureCounts& counts, FailureKind kind);
std::uint64_t total_of(const FailureCounts& counts);
// Statement, lock and connect timeouts together.
std::uint64_t timeouts_in(const FailureCounts& counts);

}  // namespace headroom
