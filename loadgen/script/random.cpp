#include "loadgen/script/random.h"

#include <cmath>

#include <boost/random/normal_distribution.hpp>
#include <boost/random/seed_seq.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <fmt/core.h>

#include "loadgen/script/value.h"

namespace headroom::loadgen {
namespace {

std::int64_t count_values(std::int64_t low, std::int64_t high) {
  if (low > high) throw ScriptFault(fmt::format("the random range {} to {} is empty", low, high));
  std::int64_t count = 0;
  if (__builtin_sub_overflow(high, low, &count) || __builtin_add_overflow(count, 1, &count)) {
    throw ScriptFault(fmt::format("the random range {} to {} is too large", low, high));
  }
  return count;
}

// The whole number that lies `share` of the way through `count` of them.
std::int64_t offset_at(double share, std::int64_t count) {
  const double offset = share * static_cast<double>(count);
  return offset < static_cast<double>(count) ? static_cast<std::int64_t>(offset) : count - 1;
}

void require(bool holds, std::string_view function, std::string_view rule, double parameter) {
  if (holds && std::isfinite(parameter)) return;
  throw ScriptFault(
      fmt::format("the parameter of {} must be {}, not {}", function, rule, parameter));
}

}  // namespace

Random::Random(std::uint64_t seed, int stream) {
  boost::random::seed_seq sequence{static_cast<std::uint32_t>(seed),
                                   static_cast<std::uint32_t>(seed >> 32),
                                   static_cast<std::uint32_t>(stream)};
  engine_.seed(sequence);
}

double Random::fraction() { return boost::random::uniform_01<double>()(engine_); }

std::int64_t Random::uniform(std::int64_t low, std::int64_t high) {
  const std::int64_t count = count_values(low, high);
  return low + boost::random::uniform_int_distribution<std::int64_t>(0, count - 1)(engine_);
}

std::int64_t Random::gaussian(std::int64_t low, std::int64_t high, double deviations) {
  const std::int64_t count = count_values(low, high);
  require(deviations >= 2, "random_gaussian", "at least 2", deviations);
  boost::random::normal_distribution<double> normal(0.5, 0.5 / deviations);
  while (true) {
    const double share = normal(engine_);
    if (share >= 0 && share < 1) return low + offset_at(share, count);
  }
}

std::int64_t Random::exponential(std::int64_t low, std::int64_t high, double rate) {
  const std::int64_t count = count_values(low, high);
  require(rate > 0, "random_exponential", "above 0", rate);
  // Inverts the distribution cut off at 1. Drawing until one fits would not end for a low rate.
  return low + offset_at(-std::log1p(fraction() * std::expm1(-rate)) / rate, count);
}

// Boost has no Zipf distribution. This is Devroye's rejection method, under a Pareto envelope.
std::int64_t Random::zipfian(std::int64_t low, std::int64_t high, double skew) {
  const std::int64_t count = count_values(low, high);
  require(skew >= 1.001 && skew <= 1000, "random_zipfian", "from 1.001 to 1000", skew);
  const double power = skew - 1;
  // The envelope's mass between k and k + 1, over the weight that k should have.
  const auto excess = [&](double k) { return -k * std::expm1(-power * std::log1p(1 / k)); };
  const double mass_in_range = -std::expm1(-power * std::log1p(static_cast<double>(count)));
  const double least_excess = excess(1);
  while (true) {
    const double k = std::floor(std::exp(-std::log1p(-fraction() * mass_in_range) / power));
    if (fraction() * excess(k) > least_excess) continue;
    return k < static_cast<double>(count) ? low + static_cast<std::int64_t>(k) - 1 : high;
  }
}

}  // namespace headroom::loadgen
