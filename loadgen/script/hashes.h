#pragma once

#include <cstdint>

// pgbench's hash and permutation functions, bit for bit, so that a script picks the same keys.
namespace headroom::loadgen {

std::int64_t hash_murmur2(std::int64_t value, std::int64_t seed);
std::int64_t hash_fnv1a(std::int64_t value, std::int64_t seed);
// Where `value` modulo `size` lands in a shuffle of 0 to size - 1. `size` is at least 1.
std::int64_t permute(std::int64_t value, std::int64_t size, std::int64_t seed);

}  // namespace headroom::loadgen
