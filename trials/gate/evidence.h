#pragma once

#include "trials/gate/rehearsal.h"

// What stands between a check that found nothing and a pass. Each adds to CheckContext::doubts.
namespace headroom::gate {

// The load touched no table, the server counted nothing, or the store has no rows.
void doubt_the_baseline(const CheckContext& context, const TableUses& uses);

// The migration may take a right from a role, and the load did not run as that role.
void doubt_the_rights(const CheckContext& context, const Rehearsal& rehearsal);

// The migration changes a table whose statements a capture does not reproduce.
void doubt_the_capture(const CheckContext& context, const Rehearsal& rehearsal);

// Lists what the migration changes and the load never touches. That is no doubt: the gate answers
// for the load that it was given.
void list_untouched(const CheckContext& context, const Rehearsal& rehearsal, const TableUses& uses);

}  // namespace headroom::gate
