#pragma once

#include <stop_token>
#include <string>

#include "db/migration.h"
#include "engines/postgres/conninfo.h"

namespace headroom::postgres {

// Plays the server for one connection of a tool, until that ends. The tool logs in with `password`
// and reaches the database of `conninfo`, whichever it asked for. What it sends goes on one
// statement at a time, through `listener`. Throws MeasureError.
void converse(int socket, const std::string& password, const Conninfo& conninfo,
              const db::ToolListener& listener, const std::stop_token& stop);

}  // namespace headroom::postgres
