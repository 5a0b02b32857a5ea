#pragma once

#include <memory>

#include "db/engine.h"
#include "engines/mariadb/host.h"

namespace headroom::mariadb {

// An empty one. The host must outlive it.
std::unique_ptr<db::Database> create_database(Host& host);

}  // namespace headroom::mariadb
