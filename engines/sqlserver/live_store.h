#pragma once

#include <memory>

#include "db/live.h"
#include "engines/sqlserver/queries.h"

namespace headroom::sqlserver {

// A store that we ask ourselves. Throws MeasureError.
std::unique_ptr<db::LiveStore> connected_store(Connect connect);

// A store of which we have one set of results, and nothing more.
std::unique_ptr<db::LiveStore> described_store(Results results);

}  // namespace headroom::sqlserver
