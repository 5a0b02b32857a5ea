#pragma once

#include "trials/search/candidate.h"

namespace headroom::trials {

// Leaves the candidate only the options that are worth runs of the load, in their order. Where
// sample calls can tell, those are the ones that spare them the most work; otherwise the first few.
// A guess that they do not bear out is left with none. `observed` ran on `store`.
void shortlist(Candidate& candidate, Store& store, const Runner& runner, const Run& observed);

}  // namespace headroom::trials
