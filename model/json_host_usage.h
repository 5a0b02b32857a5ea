#pragma once

#include "model/host_usage.h"
#include "model/json_names.h"

namespace headroom::json {

void fields(auto& /*io*/, Is<HostUsage> auto& /*it*/) {}

}  // namespace headroom::json
