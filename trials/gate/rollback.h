#pragma once

#include "trials/gate/check_context.h"

namespace headroom::gate {

// Judges the rollback on `migrated` as a migration is judged, and reports a schema that does not
// come back or an earlier load that no longer works.
void check_rollback(const CheckContext& context, db::Database& migrated);

}  // namespace headroom::gate
