#pragma once

#include <vector>

#include "loadgen/replay/replay_run.h"

namespace headroom::loadgen {

// Finds where in the log the store was copied, and takes the transactions that it already has out
// of the recording. Returns those. Also makes the store's sequences give the keys that the log
// quotes: a copy's sequences are ahead of its rows. Throws MeasureError where nothing is left.
std::vector<Recording::Transaction> start_at_store(PreparedReplay& replay, db::Session& store);

}  // namespace headroom::loadgen
