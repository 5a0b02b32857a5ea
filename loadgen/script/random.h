#pragma once

#include <cstdint>

#include <boost/random/independent_bits.hpp>
#include <boost/random/taus88.hpp>

namespace headroom::loadgen {

// One client's random numbers. Its state is a few bytes, because every pass keeps a copy.
// The bounds of each draw are inclusive; bad ones throw ScriptFault.
class Random {
 public:
  Random(std::uint64_t seed, int stream);

  std::int64_t uniform(std::int64_t low, std::int64_t high);
  // The bounds lie `deviations` standard deviations either side of the middle.
  std::int64_t gaussian(std::int64_t low, std::int64_t high, double deviations);
  // The density falls from `low` to `high` by a factor of exp(rate).
  std::int64_t exponential(std::int64_t low, std::int64_t high, double rate);
  // The k-th value is drawn in proportion to k to the power of -skew.
  std::int64_t zipfian(std::int64_t low, std::int64_t high, double skew);

 private:
  double fraction();  // in [0, 1)

  boost::random::independent_bits_engine<boost::random::taus88, 64, std::uint64_t> engine_;
};

}  // namespace headroom::loadgen
