#pragma once

#include "model/bottleneck.h"
#include "model/run.h"

namespace headroom::advisors {

// What the run was waiting for, with the evidence. docs/capacity.md gives the order of the tests.
Bottleneck find_bottleneck(const Run& run);

}  // namespace headroom::advisors
