#pragma once

#include <cstddef>

// Input past these limits is refused.
namespace headroom::loadgen {

constexpr std::size_t kMaxScriptBytes = 4'000'000;
constexpr std::size_t kMaxScriptLineBytes = 1'000'000;
constexpr std::size_t kMaxIfDepth = 100;
constexpr int kMaxExpressionDepth = 500;
constexpr std::size_t kMaxFunctionArguments = 16;  // as in pgbench

}  // namespace headroom::loadgen
