#pragma once

#include <filesystem>
#include <memory>

#include "db/live.h"
#include "engines/odbc/connection_string.h"

namespace headroom::sqlite {

// The user's file, opened only for reading. Throws InputError where it is no SQLite database.
std::unique_ptr<db::LiveStore> inspect_file(const std::filesystem::path& file);
std::unique_ptr<db::LiveStore> inspect_target(const odbc::ConnectionString& target);

}  // namespace headroom::sqlite
