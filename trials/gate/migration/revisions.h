#pragma once

#include <string_view>
#include <vector>

#include "model/commands/migration.h"

// What migration tools note in a store about themselves.
namespace headroom::gate {

// It holds a row or so for each migration, however large the store is.
bool is_bookkeeping(std::string_view table);

// Gives each statement of a tool the revision that the tool notes for it.
void name_revisions(std::vector<MigrationStep>& steps);

}  // namespace headroom::gate
