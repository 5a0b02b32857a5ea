#pragma once

#include "advisors/timing.h"
#include "model/proposal.h"

// From what a fault costs to its severity.
namespace headroom::advisors {

// A warning from limits::kWarningShare of the load's work or time, and a note below it.
Severity severity_at(double load_share);

// Critical where operations fail; otherwise by the time wasted, or by a missed objective.
void weigh_failures(const Run& run, const FailedTries& failed, Proposal& proposal);

// Advice with nothing to try.
Advice only(Finding finding);

}  // namespace headroom::advisors
