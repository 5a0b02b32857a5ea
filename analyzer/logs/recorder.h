#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "analyzer/logs/limits.h"
#include "analyzer/logs/reader.h"
#include "model/commands/recording.h"

namespace headroom::analyzer::logs {

struct RecordOptions {
  ReadOptions reading;
  std::string database;  // whose statements to take; empty for the busiest
  // The replay has a statement timeout, so what timed out in the log can be sent again.
  bool has_timeout = false;
  std::string likely_database;               // in place of the busiest, if the log has it
  std::size_t most_bytes = kMaxReplayBytes;  // of memory; the rest of the log is not read
};

// Throws InputError for a log that cannot be replayed, and says what to turn on.
Recording record_logs(std::vector<LogInput> inputs, const RecordOptions& options);

// The same for one log, on this thread.
Recording record_log(std::istream& bytes);

}  // namespace headroom::analyzer::logs
