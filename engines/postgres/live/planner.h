#pragma once

#include <string>
#include <vector>

#include "engines/postgres/live/read_only_connection.h"
#include "model/server/live.h"

namespace headroom::postgres {

// Plans the statement without and with HypoPG's indexes. It runs nothing, and leaves nothing in the
// session.
PlannerOpinion plan_with_imagined(ReadOnlyConnection& reader, const std::string& sql,
                                  const std::vector<CreateIndex>& indexes);

}  // namespace headroom::postgres
