#pragma once

#include "model/capacity.h"
#include "model/json_names.h"

namespace headroom::json {

void fields(auto& /*io*/, Is<Capacity> auto& /*it*/) {}

}  // namespace headroom::json
