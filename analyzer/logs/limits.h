#pragma once

#include <cstddef>

#include "sql/fingerprint.h"

// What bounds the memory that a log takes.
namespace headroom::analyzer::logs {

constexpr std::size_t kMiB = 1024 * 1024;

constexpr std::size_t kChunkBytes = kMiB / 4;      // what one thread parses at a time
constexpr std::size_t kBytesInFlight = 16 * kMiB;  // of all threads together
constexpr std::size_t kMaxEntryBytes = 4 * kMiB;   // a longer line or entry loses its end
constexpr std::size_t kMaxPrefixBytes = 1024;

constexpr std::size_t kMaxClasses = 30'000;
constexpr std::size_t kMaxClassBytes = 16 * kMiB;  // the texts of all classes together
constexpr std::size_t kMaxSessions = 100'000;      // that are followed at once
constexpr std::size_t kMaxListed = 500;            // kinds of error, deadlocks, clients
constexpr std::size_t kMaxTables = 10'000;

// A replay holds its statements in memory, and takes no more of the log than this.
constexpr std::size_t kMaxReplayStatements = 2'000'000;
constexpr std::size_t kMaxReplayBytes = 512 * kMiB;

}  // namespace headroom::analyzer::logs
