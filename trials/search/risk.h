#pragma once

#include <string>

#include "model/run.h"
#include "trials/runner/runner.h"

namespace headroom::trials {

// Why a person must decide on this change to the store that `observed` ran on. Empty where it takes
// nothing away and does not block. `given` is the store before any change.
std::string risk_of(const Treatment& treatment, const Run& observed, const Catalog& given);

}  // namespace headroom::trials
