#pragma once

#include <cstddef>

// A file of SQL that is past these limits is refused.
namespace headroom {

constexpr std::size_t kMaxStatementBytes = 64'000'000;  // also for one line
constexpr std::size_t kMaxMigrationBytes = 256'000'000;
constexpr std::size_t kMaxIncludeDepth = 16;

}  // namespace headroom
