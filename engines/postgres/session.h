#pragma once

#include <string_view>

#include "db/engine.h"
#include "db/session.h"
#include "engines/postgres/conninfo.h"

namespace headroom::postgres {

// Put after the first word of each statement that is ours and not the load's, so that the probes
// can leave it out. pg_stat_statements drops comments that come before a statement.
constexpr std::string_view kOwnMark = "/* headroom */";

// Opens a libpqxx session. Where `reached` is given, it gets the address that libpq chose,
// and `password` the one that it used.
db::Connected connect(Conninfo conninfo, const db::SessionOptions& options,
                      db::Address* reached = nullptr, std::string* password = nullptr);

// Adds the timeouts and names that a session of ours starts with, whatever its driver.
void add_session_settings(Conninfo& conninfo, const db::SessionOptions& options);

// The class of a SQLSTATE.
FailureKind kind_of(std::string_view code);

}  // namespace headroom::postgres
