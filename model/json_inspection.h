#pragma once

#include "model/inspection.h"
#include "model/json_names.h"

namespace headroom::json {

void fields(auto& /*io*/, Is<Inspection> auto& /*it*/) {}

}  // namespace headroom::json
