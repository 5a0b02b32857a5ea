#pragma once

#include <cstddef>

// Input past these limits is refused. docs/scripts.md states them.
namespace headroom::loadgen {

constexpr std::size_t kMaxScriptBytes = 4'000'000;
constexpr std::size_t kMaxScriptLineBytes = 1'000'000;
constexpr std::size_t kMaxIfDepth = 100;
constexpr int kMaxExpressionDepth = 500;
constexpr std::size_t kMaxFunctionArguments = 16;  // as in pgbench

constexpr std::size_t kMaxStatementBytes = 64'000'000;  // in a SQL file; also for one line
constexpr std::size_t kMaxIncludeDepth = 16;

}  // namespace headroom::loadgen
