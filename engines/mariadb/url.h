#pragma once

#include <optional>
#include <string_view>

#include "engines/odbc/connection_string.h"

namespace headroom::mariadb {

// Has the client library read [client] in its option files, such as ~/.my.cnf, for whatever the
// connection string leaves out.
constexpr odbc::Keyword kOptionFiles{"USE_MYCNF"};
constexpr odbc::Keyword kForceTls{"FORCETLS"};

// From mysql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, or mariadb:// alike, in which every
// part is optional. Empty for any other scheme. Throws InputError, without quoting the URL.
std::optional<odbc::ConnectionString> target_of_url(std::string_view url);

}  // namespace headroom::mariadb
