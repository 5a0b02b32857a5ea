#pragma once

#include <stop_token>

#include "db/migration.h"
#include "engines/postgres/conninfo.h"

namespace headroom::postgres {

// As MigrationProbes::run_tool(). The command is given a port on loopback and a password that are
// good for this run only, so it never learns the server's own.
db::ToolOutcome run_behind_relay(const db::Tool& tool, const Conninfo& conninfo,
                                 const db::ToolListener& listener, const std::stop_token& stop);

}  // namespace headroom::postgres
