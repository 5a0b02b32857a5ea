#pragma once

#include <iosfwd>
#include <vector>

#include "analyzer/logs/reader.h"
#include "model/commands/digest.h"

namespace headroom::analyzer::logs {

struct DigestOptions {
  ReadOptions reading;
  bool shows_literals = false;  // fills in LoggedStatement::example
};

// Reads as much as it can of whatever it is given, in bounded memory. The result does not depend on
// the number of threads. Throws InputError where the logs tell nothing.
Digest digest_logs(std::vector<LogInput> inputs, const DigestOptions& options);

// The same for one log, on this thread.
Digest digest_log(std::istream& bytes);

}  // namespace headroom::analyzer::logs
