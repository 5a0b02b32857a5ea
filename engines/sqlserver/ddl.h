#pragma once

#include <string>

#include "model/catalog.h"
#include "model/change.h"

namespace headroom::sqlserver {

// `online`: the edition can build an index while the table is in use.
ChangeSql to_sql(const Change& change, const Catalog& catalog, bool online);

// The CREATE INDEX that would make a b-tree again, without a semicolon. `filegroup` may be empty.
std::string definition_of(const Index& index, const std::string& filegroup);

std::string set_lock_timeout(long long ms);

}  // namespace headroom::sqlserver
