#pragma once

#include "advisors/bottleneck/signs.h"
#include "model/commands/bottleneck.h"

namespace headroom::advisors {

// Fills in the words and figures behind `limit` and `reached`.
void explain(const Run& run, const Signs& signs, Bottleneck& bottleneck);

}  // namespace headroom::advisors
