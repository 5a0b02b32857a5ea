#pragma once

#include <string>

#include "model/relation.h"

namespace headroom::postgres {

// A name as SQL, in quotes only where it needs them.
std::string identifier(const std::string& name);
// With its schema, so that the SQL does not depend on the search path.
std::string identifier(const Relation& relation);

// The same SQL, with the control characters in its names and strings written as escapes, so that
// showing it cannot command a terminal.
std::string without_controls(const std::string& sql);

}  // namespace headroom::postgres
