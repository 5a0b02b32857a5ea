#pragma once

#include "model/bottleneck.h"
#include "model/json_names.h"

namespace headroom::json {

void fields(auto& /*io*/, Is<Bottleneck> auto& /*it*/) {}

}  // namespace headroom::json
