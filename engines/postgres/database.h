#pragma once

#include <memory>
#include <string>

#include "db/engine.h"
#include "engines/postgres/host.h"

namespace headroom::postgres {

// A new database on `host`: a copy of `source`, or empty if that is.
std::unique_ptr<db::Database> create_database(Host& host, const std::string& source);

}  // namespace headroom::postgres
