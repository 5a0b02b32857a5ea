#pragma once

#include "model/proposal.h"
#include "model/run.h"
#include "model/server/live.h"

// The rules that otherwise rest on the client's view, as far as the server alone can tell. Each
// needs Run::live.
namespace headroom::advisors::live {

Advice timeout(const Run& run);
Advice retry_storm(const Run& run);
Advice batching(const Run& run);
Advice remote_hosting(const Run& run);
Advice connection_pool(const Run& run);
Advice deadlock(const Run& run);

// What only a live store can have.
std::vector<Proposal> blocking_chains(const Run& run);
std::vector<Proposal> wraparound(const Run& run);
std::vector<Proposal> outages(const Run& run);

// "session 4242 (psql, as ops)"
std::string name_of(const Culprit& culprit);
// "the 10 s that were watched", or "the 3 days that the counters cover"
std::string period_of(const Run& run);
// Empty where there is no way to end it.
std::vector<Snippet> ending(const Culprit& culprit);

}  // namespace headroom::advisors::live
