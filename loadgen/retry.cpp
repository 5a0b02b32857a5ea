#include "loadgen/retry.h"

#include <algorithm>

namespace headroom::loadgen {

void Retries::note_operation() {
  if (policy_.budget && saved_ < kMostSaved) saved_ += *policy_.budget;
}

std::optional<Duration> Retries::backoff(int retry, double random) {
  constexpr int kMostDoublings = 5;
  if (policy_.limit && retry > *policy_.limit) return std::nullopt;
  if (policy_.budget && saved_.fetch_sub(1) < 1) {
    saved_ += 1;
    return std::nullopt;
  }
  const Duration full = policy_.backoff * (1 << std::min(retry - 1, kMostDoublings));
  return scaled(full, 1 - policy_.jitter * random);
}

}  // namespace headroom::loadgen
