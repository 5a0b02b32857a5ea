#pragma once

#include <string>

#include "model/relation.h"

namespace headroom::postgres {

// A name as SQL, in quotes only where it needs them.
std::string identifier(const std::string& name);
// With its schema, so that the SQL does not depend on the search path.
std::string identifier(const Relation& relation);

}  // namespace headroom::postgres
