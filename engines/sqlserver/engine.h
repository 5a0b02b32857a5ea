#pragma once

#include <filesystem>
#include <memory>

#include "db/engine.h"
#include "db/live.h"
#include "engines/odbc/connection_string.h"

namespace headroom::sqlserver {

// The user's server. We make and drop databases of our own there. Throws MeasureError.
std::unique_ptr<db::Engine> use_server(const odbc::ConnectionString& target);

// The database that the target names, which we only read. Throws MeasureError.
std::unique_ptr<db::LiveStore> inspect_store(const odbc::ConnectionString& target);

// The same from saved results of collecting_script(). Throws InputError.
std::unique_ptr<db::LiveStore> inspect_saved(const std::filesystem::path& place);

}  // namespace headroom::sqlserver
