#pragma once

#include "model/digest.h"
#include "model/json_names.h"

namespace headroom::json {

void fields(auto& /*io*/, Is<Digest> auto& /*it*/) {}

}  // namespace headroom::json
