#pragma once

#include <cstddef>

#include "db/live.h"
#include "engines/postgres/live/read_only_connection.h"

namespace headroom::postgres {

// From the rows of live/sessions.sql. The server keeps `text_bytes` of each statement.
db::LiveLook to_look(const Rows& rows, std::size_t text_bytes);

}  // namespace headroom::postgres
