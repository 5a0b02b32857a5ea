#pragma once

#include <vector>

#include "advisors/live/prediction.h"
#include "model/commands/inspection.h"
#include "model/report.h"

namespace headroom::advisors::live {

// Sets the findings, the account, the gaps and the inspection of a report whose run is live.
void diagnose(Report& report, const Run* earlier, const EngineHelp& engine);

// What became of the findings above a note that `before` has, and which such are new in `now`.
std::vector<FollowUp> follow_up(const Report& before, const Report& now);

}  // namespace headroom::advisors::live
