#pragma once

#include "model/json_names.h"
#include "model/scorecard.h"

namespace headroom::json {

void fields(auto& /*io*/, Is<Scorecard> auto& /*it*/) {}

}  // namespace headroom::json
