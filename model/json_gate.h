#pragma once

#include "model/gate.h"
#include "model/json_names.h"

namespace headroom::json {

void fields(auto& /*io*/, Is<Gate> auto& /*it*/) {}

}  // namespace headroom::json
