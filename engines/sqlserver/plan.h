#pragma once

#include <string_view>
#include <vector>

#include "model/plan.h"

namespace headroom::sqlserver {

// The plans of a batch's statements, cursors and conditions, as SET STATISTICS XML gives them. A
// step that reads a table goes by the model's names, with the server's own as its first detail:
// "Seq Scan" where it has no range of a table or index to keep to, or else "Index Scan". Throws
// InputError where the text is no showplan.
std::vector<PlanNode> plans_in(std::string_view xml);

}  // namespace headroom::sqlserver
