#pragma once

#include "db/live.h"
#include "engines/sqlserver/results/row.h"

namespace headroom::sqlserver {

// From the rows of sql/probe/sessions.sql.
db::LiveLook look_in(const Rows& rows);

}  // namespace headroom::sqlserver
