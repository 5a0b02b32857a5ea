#pragma once

#include <optional>

#include "db/migration.h"

namespace headroom::postgres {

// As MigrationProbes::safe_form(). It works from the statement's text, so it is only a proposal
// until it has been tried.
std::optional<db::SafeForm> safe_form_of(const MigrationStep& step, const Catalog& catalog);

}  // namespace headroom::postgres
