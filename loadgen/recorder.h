#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>

#include "model/commands/sent.h"
#include "model/load.h"

namespace headroom::loadgen {

// What happened lately, whether or not it is measured. Feeds the time series.
struct Pulse {
  std::uint64_t ok = 0;
  std::uint64_t errors = 0;
};

// One thread's figures. The tallies belong to that thread until it is joined; the pulse may be
// read from any.
class Recorder {
 public:
  // While false, tallies go nowhere.
  bool measuring = false;
  Histogram lag_ms;
  Histogram pool_wait_ms;

  // By the ids that the Meter gave out. Names are left empty. References stay valid.
  Operation& operation(std::size_t id) { return tally(operations_, id, unmeasured_operation_); }
  SentStatement& statement(std::size_t id) { return tally(statements_, id, unmeasured_statement_); }
  const std::deque<Operation>& operations() const { return operations_; }
  const std::deque<SentStatement>& statements() const { return statements_; }

  void note_ending(double latency_ms, bool ok) {
    const std::lock_guard lock(mutex_);
    recent_ms_.record(latency_ms);
    pulse_.ok += ok ? 1 : 0;
  }

  void note_error() {
    const std::lock_guard lock(mutex_);
    ++pulse_.errors;
  }

  Pulse pulse() const {
    const std::lock_guard lock(mutex_);
    return pulse_;
  }

  // The latencies since the last call.
  Histogram take_recent() {
    const std::lock_guard lock(mutex_);
    return std::exchange(recent_ms_, {});
  }

 private:
  template <class Tally>
  Tally& tally(std::deque<Tally>& tallies, std::size_t id, Tally& unmeasured) const {
    if (!measuring) return unmeasured;
    if (id >= tallies.size()) tallies.resize(id + 1);
    return tallies[id];
  }

  std::deque<Operation> operations_;
  std::deque<SentStatement> statements_;
  Operation unmeasured_operation_;
  SentStatement unmeasured_statement_;

  mutable std::mutex mutex_;
  Pulse pulse_;
  Histogram recent_ms_;
};

}  // namespace headroom::loadgen
