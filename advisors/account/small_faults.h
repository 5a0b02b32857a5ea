#pragma once

#include <vector>

#include "advisors/account/proportion.h"

namespace headroom::advisors {

// Calls fair what is excessive but too little to matter. Small faults add up, so they are excused
// only all together. `proportions` has one for each of the run's statements.
void excuse_the_small(std::vector<Proportion>& proportions, const Run& run);

}  // namespace headroom::advisors
