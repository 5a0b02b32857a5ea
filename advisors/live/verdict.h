#pragma once

#include "model/commands/inspection.h"
#include "model/report.h"

namespace headroom::advisors::live {

// The outcome and the verdict of a report that has its account, and its findings in order. It is
// healthy only where the account is, and has faults exactly where that has.
Inspection inspection_of(const Report& report);

}  // namespace headroom::advisors::live
