#pragma once

#include "model/proposal.h"
#include "model/server/live.h"

namespace headroom::advisors::live {

// Holds finished findings to the recognised scheduler's profile: withholds what would harm it,
// points to its own settings, and adds what its manual asks for and the store lacks.
void follow_manual(const Run& run, const Scheduler& scheduler, Advice& advice);

}  // namespace headroom::advisors::live
