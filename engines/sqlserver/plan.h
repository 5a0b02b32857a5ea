#pragma once

#include <optional>
#include <string_view>

#include "model/plan.h"

namespace headroom::sqlserver {

// An executed plan, as SET STATISTICS XML gives it. A step that reads a table goes by the model's
// names, "Seq Scan" or "Index Scan", with the server's own as its first detail. Empty where the
// text holds no plan.
std::optional<PlanNode> parse_plan(std::string_view xml);

}  // namespace headroom::sqlserver
