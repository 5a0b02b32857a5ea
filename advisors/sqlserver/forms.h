#pragma once

#include <string>

#include "model/proposal.h"
#include "model/server/server_facts.h"
#include "model/server/server_record.h"

// SQL Server's own forms of the rules. They rest on what the server has recorded of itself, and so
// need no load.
namespace headroom::advisors::sqlserver {

Advice sparse_index(const Run& run);
Advice fill_factor(const Run& run);
Advice missing_index(const Run& run);
Advice stale_statistics(const Run& run);
Advice timeout(const Run& run);
Advice lock_contention(const Run& run);
Advice remote_hosting(const Run& run);
Advice history_growth(const Run& run);
Advice server_settings(const Run& run);

// The slow files, where the server times them. Empty where none is slow.
std::optional<Finding> slow_files(const Run& run);
Finding maintenance_plan(const Run& run);

// An empty one where the run has none.
const ServerRecord& record_of(const Run& run);
// "in the 12 days since the server started", or "during the run".
std::string span_of(const Run& run);
WaitTotal waits_of(const Run& run, WaitKind kind);
// Of all the waits that bear on statements.
double share_of_waits(const Run& run, WaitKind kind);

// Far emptier than its fill factor and its splits would leave it, and not small.
bool is_thin(const IndexSize& size, int fill_factor);

}  // namespace headroom::advisors::sqlserver
