#pragma once

#include "trials/gate/rehearsal.h"

// Does it block?
namespace headroom::gate {

// Takes the tables that the user says are large for what they are. Throws InputError for a name
// that the store does not have.
TableUses uses_in_production(const CheckContext& context);

// Adds the findings, each with its safe form, and what could not be checked.
void report_blocks(const CheckContext& context, const Rehearsal& rehearsal, const TableUses& uses);

// In safe_rewrite.cpp. Tries the migration in its safe form, and offers that in the findings,
// which are by step.
void offer_safe_forms(const CheckContext& context, const Rehearsal& rehearsal,
                      const TableUses& uses, std::map<std::size_t, Finding>& findings);

}  // namespace headroom::gate
