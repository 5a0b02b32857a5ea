#pragma once

#include "trials/gate/check_context.h"
#include "trials/gate/waivers.h"

namespace headroom::gate {

// Judges a migration, filling in `report` as it goes. Throws MeasureError where it cannot tell, and
// leaves Gate::passed empty.
void check(trials::LoadRunner& runner, const Request& request, const std::vector<Waiver>& waivers,
           Report& report);

}  // namespace headroom::gate
