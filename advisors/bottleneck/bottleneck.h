#pragma once

#include "model/commands/bottleneck.h"
#include "model/run.h"

namespace headroom::advisors {

// What the run was waiting for, with the evidence.
Bottleneck find_bottleneck(const Run& run);

}  // namespace headroom::advisors
