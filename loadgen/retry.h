#pragma once

#include <atomic>
#include <optional>

#include "base/units.h"

namespace headroom::loadgen {

struct RetryPolicy {
  std::optional<int> limit = 0;  // retries of one operation; empty for no limit
  Duration backoff{};            // before the first retry; doubles, up to 32 times this
  double jitter = 0;             // the share of each backoff that is random
  std::optional<double> budget;  // retries that each operation earns for all clients
};

// One policy, with the budget that all of a run's clients share. Thread-safe.
class Retries {
 public:
  explicit Retries(const RetryPolicy& policy) : policy_(policy) {}

  void note_operation();
  // How long to wait before retry number `retry`, counted from 1, or nothing to give up. `random`
  // is from 0 to 1.
  std::optional<Duration> backoff(int retry, double random);

  // While the run is ending, an operation that would be retried is cut off instead.
  void set_ending(bool ending) { ending_ = ending; }
  bool ending() const { return ending_; }

 private:
  // A quiet spell must not save up for a storm.
  static constexpr double kMostSaved = 10;

  RetryPolicy policy_;
  std::atomic<double> saved_ = kMostSaved;
  std::atomic<bool> ending_ = false;
};

}  // namespace headroom::loadgen
