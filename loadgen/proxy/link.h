#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "base/units.h"

namespace headroom::loadgen {

// The timetable of one direction of a simulated network path, which all connections share.
class Link {
 public:
  static constexpr std::size_t kLargestChunk = 64 * 1024;
  // Senders take turns of this length, so that a bulk transfer cannot shut the others out.
  static constexpr Duration kTurn = from_ms(5);

  Link(Duration delay, std::optional<double> bytes_per_second)
      : delay_(delay), bytes_per_second_(bytes_per_second) {}

  Duration delay() const { return delay_; }

  // The most that a sender may send in one turn.
  std::size_t chunk_bytes() const {
    if (!bytes_per_second_) return kLargestChunk;
    constexpr double kPacket = 1500;
    return static_cast<std::size_t>(
        std::clamp(*bytes_per_second_ * to_seconds(kTurn), kPacket, double{kLargestChunk}));
  }

  // Books the link, and returns when the last byte has left. It arrives `delay()` later.
  Clock::time_point send(std::size_t bytes, Clock::time_point now) {
    if (!bytes_per_second_) return now;
    free_at_ = std::max(free_at_, now) + from_seconds(ratio(bytes, *bytes_per_second_));
    return free_at_;
  }

 private:
  Duration delay_;
  std::optional<double> bytes_per_second_;
  Clock::time_point free_at_;
};

}  // namespace headroom::loadgen
