#pragma once

#include <optional>
#include <vector>

#include "analyzer/logs/sqlserver/traces.h"

// What follows from several events of a trace together.
namespace headroom::analyzer::logs {

// Sorts them by time, and leaves each thing that happened once: not again from a second file, from
// an inner level, or as the attention of a call that is there. Marks what was cut off, and when.
// Only the starts of calls that never ended stay.
void pair_events(std::vector<KeptEvent>& events);

// The client's limit, where enough of the times after which it cut calls off fall on one.
std::optional<double> limit_among(const std::vector<double>& cut_after_ms);

}  // namespace headroom::analyzer::logs
