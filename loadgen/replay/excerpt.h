#pragma once

#include "loadgen/replay/replay_run.h"

namespace headroom::loadgen {

// The transactions of a log that one run sends. A log and a plan always give the same.
struct Excerpt {
  Recording recording;  // only its transactions, connections and tick
  Schedule schedule;
  std::vector<bool> is_needed;  // by pass: some class would not run often enough without it
  std::size_t unbroken = 0;     // passes, before which no write of the log is missing
  bool is_compressed = false;   // its pauses are not the log's
};

// All of the log where that fits Plan::excerpt. Otherwise writes in order as far as the time goes,
// an even spread of each kind of read, and whatever else it takes for every class to run.
Excerpt excerpt_of(const PreparedReplay& replay, const Plan& plan);

}  // namespace headroom::loadgen
