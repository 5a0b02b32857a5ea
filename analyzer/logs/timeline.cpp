#include "analyzer/logs/timeline.h"

#include <algorithm>
#include <array>

#include "analyzer/logs/classes.h"

namespace headroom::analyzer::logs {
namespace {

constexpr std::int64_t kMostSlices = 240;
// Each is a multiple of the one before. After these, the width doubles.
constexpr auto kWidths =
    std::to_array<std::int64_t>({1, 5, 10, 30, 60, 300, 600, 1800, 3600, 10800, 21600, 86400});

}  // namespace

LogSlice& Timeline::slice_at(double time) {
  const auto second = static_cast<std::int64_t>(std::max(time, 0.0));
  while (!slices_.empty()) {
    const std::int64_t number = second / seconds_;
    auto& [last, last_slice] = *slices_.rbegin();
    if (number == last) return last_slice;
    if (std::max(last, number) - std::min(slices_.begin()->first, number) < kMostSlices) break;
    widen();
  }
  return slices_[second / seconds_];
}

void Timeline::widen() {
  const auto* next = std::ranges::upper_bound(kWidths, seconds_);
  const std::int64_t factor = next == kWidths.end() ? 2 : *next / seconds_;
  std::map<std::int64_t, LogSlice> wider;
  for (const auto& [number, slice] : slices_) {
    LogSlice& sum = wider[number / factor];
    sum.statements += slice.statements;
    if (slice.total_ms) add_to(sum.total_ms, *slice.total_ms);
    sum.max_ms = std::max(sum.max_ms, slice.max_ms);
    for (const auto& [event, count] : slice.events) sum.events[event] += count;
  }
  slices_ = std::move(wider);
  seconds_ *= factor;
}

void Timeline::describe(Digest& digest) const {
  if (slices_.empty()) return;
  digest.slice_seconds = static_cast<double>(seconds_);
  for (std::int64_t number = slices_.begin()->first; number <= slices_.rbegin()->first; ++number) {
    const auto found = slices_.find(number);
    digest.timeline.push_back(found == slices_.end() ? LogSlice() : found->second);
    digest.timeline.back().at = static_cast<double>(number * seconds_);
  }
}

}  // namespace headroom::analyzer::logs
