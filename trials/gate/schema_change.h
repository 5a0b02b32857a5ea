#pragma once

#include <string>
#include <vector>

#include "db/migration.h"
#include "trials/gate/check_context.h"

namespace headroom::gate {

// From the engine where it can tell, and otherwise what the catalog has.
db::SchemaObjects schema_of(db::Database& database);

// A clause for each object that is missing from `found`, extra in it, or defined otherwise.
std::vector<std::string> differences_between(const db::SchemaObjects& wanted,
                                             const db::SchemaObjects& found, Dialect dialect);

// Runs the rollback on a copy of `migrated`, and reports a schema that does not come back.
void check_rollback(const CheckContext& context, db::Database& migrated);

}  // namespace headroom::gate
