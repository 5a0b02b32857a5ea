#pragma once

#include <map>
#include <vector>

#include "analyzer/logs/sqlserver/traces.h"

namespace headroom::analyzer::logs {

// Adds up paired events. `deadlocks` has each graph's statements, by its key.
Digest tally_events(const std::vector<KeptEvent>& events, Classes classes,
                    std::map<std::uint64_t, LoggedDeadlock> deadlocks);

}  // namespace headroom::analyzer::logs
