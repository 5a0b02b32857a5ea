#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "loadgen/replay/fidelity.h"
#include "loadgen/replay/replay_run.h"

namespace headroom::loadgen {

// Sends a recording's transactions for one run, and counts what the server refuses. Thread-safe.
class Player {
 public:
  struct Cue {
    const Recording::Transaction& transaction;
    Clock::time_point due;
    std::optional<double> speed;  // with one, the pauses inside the transaction are kept
    double tick_seconds = 0;
    bool misses_no_write = true;  // of those that the log has before it
    std::function<void(std::size_t)> before_statement;
  };

  Player(const PreparedReplay& replay, const Stage& stage);

  void play(const Cue& cue, Caller& caller);
  void skip(const Recording::Transaction& transaction, Caller& caller) const;

  Played played() const;

 private:
  struct Numbers {
    std::size_t id = 0;  // for the meter
    std::optional<std::size_t> slot;
    bool is_keyed = false;
  };

  std::size_t add_statement(std::size_t operation, const Recording::Text& text) const;
  Numbers numbers_of(std::size_t operation, const Recording::Statement& statement);
  db::Result send(const Cue& cue, const Recording::Statement& statement, Caller& caller);
  db::Result claim(const Cue& cue, const Recording::Statement& statement, Caller& caller,
                   std::unique_lock<std::timed_mutex>& turn);
  void note_flaw(const Cue& cue, const Failure& failure, bool is_measured);

  const PreparedReplay& replay_;
  const Recording& recording_;
  const Stage& stage_;
  // The meter's ids.
  std::vector<std::size_t> operations_;
  std::vector<std::size_t> lines_;
  std::map<std::size_t, std::string> other_forms_;  // by text, where a rewrite is tried

  std::timed_mutex key_mutex_;    // from setting a sequence until the insert has drawn on it
  std::timed_mutex claim_mutex_;  // from a claim that writes until its transaction ends
  mutable std::mutex mutex_;
  std::map<std::size_t, std::size_t> others_;  // ids for what has no line, by operation
  std::map<std::size_t, std::size_t> slots_;   // by text
  Played played_;
};

}  // namespace headroom::loadgen
