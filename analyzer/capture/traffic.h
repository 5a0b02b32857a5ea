#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "db/source.h"
#include "model/commands/recording.h"

namespace headroom::capture {

// What the store's clients sent. It holds private values.
struct Traffic {
  Recording recording;
  double seconds = 0;
  // Where statements were only sampled: the calls that each transaction stands for. Else empty.
  std::vector<double> weights;
  int connections = 1;
  bool closed_loop = false;

  bool is_sampled() const { return !weights.empty(); }
  double weight_of(std::size_t transaction) const {
    return is_sampled() ? weights[transaction] : 1;
  }
};

// The server's counters for the statements that clients sent, by class key.
using Counters = std::map<std::string, db::StatementCounters>;

struct Watched {
  Counters during;  // the watch
  Counters ever;
  double seconds = 0;
  double counters_seconds = 0;          // that `ever` covers
  std::vector<db::SeenStatement> seen;  // each call once
  int most_busy = 0;
  double lock_waiters = 0;  // on average
  double transactions = 0;
  double failed = 0;      // the counters have no statement that failed
  double busy_share = 0;  // of the sessions that sent anything

  // From the watch, where that has enough calls. Null where the server has not counted it.
  const db::StatementCounters* find(const std::string& key) const;
};

// Reads the counters before and after, and looks at the sessions meanwhile. Throws Interrupted.
Watched watch(db::Source& source, Duration length, const std::stop_token& stop);

// Throws InputError, with the setting to change, for a log from which no load can be learnt.
Traffic traffic_in_log(Recording recording, const Watched& watched, const db::SourceFacts& facts);

// Each counted statement as a transaction of its own, with the values that sessions showed. Throws
// MeasureError where the server counted none.
Traffic traffic_in_counters(const Watched& watched);

}  // namespace headroom::capture
