#pragma once

#include <functional>
#include <string>

#include "db/session.h"

namespace headroom::odbc {

// Session::bulk_load for an engine that has no COPY: sends the rows as INSERTs, many at a time.
db::Result insert_copy_text(db::Session& session, const std::string& copy,
                            const std::function<bool(std::string&)>& next);

}  // namespace headroom::odbc
