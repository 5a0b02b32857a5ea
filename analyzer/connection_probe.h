#pragma once

#include "db/engine.h"
#include "model/run.h"

namespace headroom::analyzer {

// Times connecting and ping-pong, over `link`. The server should be idle. Throws MeasureError.
Connection probe_connection(db::Database& database, const db::Address& server,
                            const db::SessionOptions& link);

}  // namespace headroom::analyzer
