#pragma once

#include <functional>
#include <string>

#include "db/engine.h"
#include "engines/odbc/behaviour.h"
#include "engines/odbc/connection_string.h"

namespace headroom::sqlserver {

// Through FreeTDS or Microsoft's driver.
db::Connected connect(odbc::ConnectionString target, const db::SessionOptions& options);

// The name and version of the driver behind a session; empty unless connect() made it.
std::string driver_of(const db::Session& session);

FailureKind kind_of(const odbc::Diagnostic& error);

// From Server=tcp:host\instance,port and Port=. A named instance chooses its own port.
db::Address address_of(const odbc::ConnectionString& target,
                       const std::function<int()>& port_of_instance);

}  // namespace headroom::sqlserver
