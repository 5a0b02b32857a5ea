#pragma once

#include <string>

#include "advisors/rule.h"
#include "model/proposal.h"
#include "model/server/server_facts.h"
#include "model/server/server_record.h"

namespace headroom {
struct Traced;
}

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

// The slow files, where the server times them, or else what the sample shows. Empty where none is
// slow.
std::optional<Finding> slow_files(const Run& run);
Finding maintenance_plan(const Run& run);

// What sessions wait for that no other rule explains: memory, workers, processors, Azure's limits.
std::vector<Finding> shortages(const Run& run);
// Whether the server is large enough, and what it waits for. `short_of` holds all that it lacks.
std::optional<Finding> size_answer(const Run& run, const std::vector<Finding>& short_of);

// One finding for those whose limit can be told, and one for the rest.
std::vector<Finding> timeout_findings(std::vector<CutOff> cuts);
// It has a processor for most of its time, so no other session's locks explain its timeouts.
bool is_slow_by_itself(const CutOff& cut);
// Lets a trace's timeouts, which are of whole calls, take the place of Query Store's.
void add_traced_timeouts(const Traced& traced, Run& run);

// The rule's form for a digest of traces.
void advise_on_traces(const Rule& rule, const Digest& digest, LogAdvice& advice);

// An empty one where the run has none.
const ServerRecord& record_of(const Run& run);
// "in the 12 days since the server started", or "during the run".
std::string span_of(const Run& run);
WaitTotal waits_of(const Run& run, WaitKind kind);
// Of all the waits but those of idle workers, whether we know them or not.
double share_of_waits(const Run& run, WaitKind kind);
// False only where the server has said so.
bool allows_page_locks(const Run& run, const Index& index);

// Far emptier than its fill factor and its splits would leave it, and not small.
bool is_thin(const IndexSize& size, int fill_factor);

}  // namespace headroom::advisors::sqlserver
