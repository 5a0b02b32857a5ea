#pragma once

#include <memory>

#include "db/live.h"
#include "engines/postgres/conninfo.h"

namespace headroom::postgres {

// Throws MeasureError.
std::unique_ptr<db::LiveStore> inspect_store(Conninfo conninfo);

}  // namespace headroom::postgres
