#pragma once

#include <string>

#include "db/session.h"
#include "engines/odbc/connection_string.h"
#include "engines/postgres/conninfo.h"
#include "model/run.h"

// PostgreSQL through psqlODBC. The load goes through the driver. Set-up and probes use libpq, as
// the driver itself does, so that only the driver differs from a run without it.
namespace headroom::postgres {

// The same server and login, for libpq. Throws InputError.
Conninfo conninfo_of(const odbc::ConnectionString& target);

db::Connected connect_through_odbc(odbc::ConnectionString target, const std::string& database,
                                   const db::SessionOptions& options);

// "psqlodbcw.so 13.02.0000". Throws MeasureError.
std::string driver_name_of(const odbc::ConnectionString& target, const std::string& database);

// Throws MeasureError.
DriverCost measure_driver_cost(const odbc::ConnectionString& target, const std::string& database);

}  // namespace headroom::postgres
