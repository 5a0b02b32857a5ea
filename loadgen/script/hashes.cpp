#include "loadgen/script/hashes.h"

#include <array>
#include <bit>

namespace headroom::loadgen {
namespace {

using Bits = std::uint64_t;

// xoroshiro128** seeded by SplitMix64: the generator that keys each round of permute().
class RoundKeys {
 public:
  explicit RoundKeys(Bits seed) {
    for (Bits& word : state_) {
      seed += 0x9E3779B97F4A7C15;
      word = (seed ^ (seed >> 30)) * 0xBF58476D1CE4E5B9;
      word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
      word ^= word >> 31;
    }
  }

  Bits next() {
    const auto [first, second] = state_;
    const Bits mixed = first ^ second;
    state_ = {std::rotl(first, 24) ^ mixed ^ (mixed << 16), std::rotl(mixed, 37)};
    return std::rotl(first * 5, 7) * 9;
  }

  Bits at_most(Bits limit) {
    while (true) {
      const Bits key = next() >> std::countl_zero(limit);
      if (key <= limit) return key;
    }
  }

 private:
  std::array<Bits, 2> state_{};
};

// A bijection on the numbers that fit in `width` bits. Larger ones stay as they are.
Bits scrambled(Bits value, int width, RoundKeys& keys) {
  const Bits mask = (Bits{1} << width) - 1;
  const Bits odd_factor = keys.next() | 1;
  const Bits flips = keys.next();
  if (value > mask) return value;
  value = ((value * odd_factor) ^ flips) & mask;
  return ((value << 1) | (value >> (width - 1))) & mask;
}

}  // namespace

std::int64_t hash_murmur2(std::int64_t value, std::int64_t seed) {
  constexpr Bits kFactor = 0xC6A4A7935BD1E995;
  const auto folded = [](Bits bits) { return bits ^ (bits >> 47); };
  const Bits block = folded(static_cast<Bits>(value) * kFactor) * kFactor;
  const Bits state = (static_cast<Bits>(seed) ^ (sizeof value * kFactor) ^ block) * kFactor;
  return static_cast<std::int64_t>(folded(folded(state) * kFactor));
}

std::int64_t hash_fnv1a(std::int64_t value, std::int64_t seed) {
  Bits state = 0xCBF29CE484222325 ^ static_cast<Bits>(seed);
  for (int shift = 0; shift < 64; shift += 8) {
    state = (state ^ ((static_cast<Bits>(value) >> shift) & 0xFF)) * 0x100000001B3;
  }
  return static_cast<std::int64_t>(state);
}

std::int64_t permute(std::int64_t value, std::int64_t size, std::int64_t seed) {
  if (size < 2) return 0;
  constexpr int kRounds = 6;
  const auto count = static_cast<Bits>(size);
  const Bits last = count - 1;
  const int width = 63 - std::countl_zero(count);
  RoundKeys keys(static_cast<Bits>(seed));
  Bits position = static_cast<Bits>(value) % count;
  // The lowest and the highest 2^width positions overlap, and between them cover all.
  for (int round = 0; round < kRounds; ++round) {
    position = scrambled(position, width, keys);
    position = last - scrambled(last - position, width, keys);
    position = (position + keys.at_most(last)) % count;
  }
  return static_cast<std::int64_t>(position);
}

}  // namespace headroom::loadgen
