#pragma once

#include <cstdint>
#include <string>

#include "model/capture/shape.h"

// Made-up values, as the server reads them.
namespace headroom::capture {

// The same inputs always give the same, and near ones nothing alike.
std::uint64_t mixed(std::uint64_t one, std::uint64_t other);
inline double share_of(std::uint64_t hash) { return static_cast<double>(hash >> 11) * 0x1p-53; }

// Letters that do not compress.
void append_noise(std::uint64_t seed, std::size_t bytes, std::string& text);
void append_uuid(std::uint64_t high, std::uint64_t low, std::string& text);

// The server's present, and its zone. A time is written in that zone, so that it is right for a
// column with or without one.
struct ServerClock {
  double now = 0;
  int offset_seconds = 0;

  std::string text_of(double seconds) const;
};

// One of a column's uncommon values.
struct Uncommon {
  double score = 0;          // as a Spread has it
  std::uint64_t number = 0;  // which of its distinct values
  std::uint64_t count = 1;   // of those
  std::uint64_t seed = 0;    // of the column
};

bool can_make_up(const ColumnShape& column);
std::string made_up(const ColumnShape& column, const Uncommon& value, const ServerClock& clock);

}  // namespace headroom::capture
