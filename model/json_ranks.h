#pragma once

#include "model/json_names.h"
#include "model/ranks.h"

namespace headroom::json {

void fields(auto& /*io*/, Is<Ranks> auto& /*it*/) {}

}  // namespace headroom::json
