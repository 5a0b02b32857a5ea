#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "loadgen/replay/replay_run.h"

namespace headroom::loadgen {

// Sends a recording's transactions for one run, and counts what the server refuses. Thread-safe.
class Player {
 public:
  Player(const PreparedReplay& replay, const Stage& stage);

  // With a `speed`, keeps the pauses inside the transaction.
  void play(std::size_t pass, Caller& caller, Clock::time_point due, std::optional<double> speed);
  void skip(std::size_t pass, Caller& caller) const;

  ReplayOutcome outcome() const;

 private:
  struct Numbers {
    std::size_t id = 0;  // for the meter
    std::optional<std::size_t> slot;
  };

  Numbers numbers_of(std::size_t operation, const Recording::Statement& statement);
  db::Result send(std::size_t operation, const Recording::Statement& statement, Caller& caller);

  const PreparedReplay& replay_;
  const Recording& recording_;
  const Stage& stage_;
  std::vector<std::size_t> operations_;  // the meter's ids

  mutable std::mutex mutex_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> ids_;  // by operation and class
  std::map<std::size_t, std::size_t> slots_;                        // by text
  ReplayOutcome outcome_;
  std::uint64_t played_ = 0;
};

}  // namespace headroom::loadgen
