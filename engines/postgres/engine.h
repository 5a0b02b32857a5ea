#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "db/engine.h"
#include "engines/odbc/connection_string.h"
#include "engines/postgres/server/options.h"

// All fork a guardian: call them while this process has no other thread.
namespace headroom::postgres {

std::unique_ptr<db::Engine> start_private_server(const PrivateServerOptions& options,
                                                 const std::stop_token& stop);

// The user's server, on which we touch only databases that we create. Checks at once that it has
// the extensions and grants the privileges that a run needs.
std::unique_ptr<db::Engine> use_server(const std::string& url);
std::unique_ptr<db::Engine> use_server_through_odbc(const odbc::ConnectionString& target);

}  // namespace headroom::postgres
