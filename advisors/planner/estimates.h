#pragma once

#include <vector>

#include "model/proposal.h"

namespace headroom::advisors {

// Better statistics for each scan of the plan whose rows the planner misjudged, the mildest first.
// Each such scan adds a sentence to `evidence`.
std::vector<Option> better_estimates(const PlanNode& plan, const Catalog& catalog,
                                     std::vector<std::string>& evidence);

}  // namespace headroom::advisors
