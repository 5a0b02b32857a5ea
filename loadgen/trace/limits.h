#pragma once

#include <cstddef>
#include <cstdint>

// What a job history may hold.
namespace headroom::loadgen::trace {

constexpr std::size_t kMiB = 1024 * 1024;

constexpr std::uint64_t kMaxFileBytes = 16 * 1024 * std::uint64_t{kMiB};  // once decompressed
constexpr std::size_t kMaxLineBytes = kMiB;
constexpr std::size_t kMaxLinesInRow = 1000;
constexpr std::size_t kMaxWorkflowBytes = 256 * kMiB;
constexpr std::size_t kMaxJsonDepth = 64;
constexpr std::uint64_t kMaxRows = 50'000'000;
constexpr std::size_t kMaxJobs = 10'000'000;
constexpr std::int64_t kMaxTasksInJob = 10'000'000;

// The format, the columns and the order of day and month are judged from the file's start.
constexpr std::size_t kSampleBytes = 2 * kMiB;
constexpr std::size_t kMaxTitleLines = 100;

}  // namespace headroom::loadgen::trace
