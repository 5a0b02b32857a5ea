#pragma once

#include <string>
#include <vector>

#include "db/migration.h"
#include "trials/gate/check_context.h"

namespace headroom::gate {

// From the engine where it can tell, and otherwise what the catalog has.
db::SchemaObjects schema_of(db::Database& database);
bool has_whole_schema(db::Database& database);

// A clause for each object that is missing from `found`, extra in it, or defined otherwise.
std::vector<std::string> differences_between(const db::SchemaObjects& wanted,
                                             const db::SchemaObjects& found, Dialect dialect);

}  // namespace headroom::gate
