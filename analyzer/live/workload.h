#pragma once

#include <vector>

#include "analyzer/live/samples.h"
#include "db/probes.h"
#include "model/run.h"

// A live store's statements, most buffers first, from the server's counters and our samples.
namespace headroom::analyzer {

// `run` has its catalog and its counts. Without counters, statements come from the samples alone.
std::vector<Statement> watched_statements(const std::vector<db::StatementCounters>& counted,
                                          const Samples& samples, const Run& run,
                                          bool shows_literals);

// All that the counters hold. Only the costly ones that are not among `watched` have a shape; where
// there are none such, the result is empty.
std::vector<Statement> earlier_statements(const std::vector<db::StatementCounters>& totals,
                                          const std::vector<Statement>& watched,
                                          const Catalog& catalog);

}  // namespace headroom::analyzer
