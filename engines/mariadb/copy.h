#pragma once

#include <string>

#include "engines/mariadb/host.h"

namespace headroom::mariadb {

// Fills the empty database `to` with the tables, rows, views, routines and triggers of `from`, but
// not its events. On a private server, large tables are copied as files and keep their page
// layout; other tables are copied row by row. Throws MeasureError.
void copy_database(Host& host, const std::string& from, const std::string& to);

}  // namespace headroom::mariadb
