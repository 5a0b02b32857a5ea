#pragma once

#include "model/report.h"

namespace headroom::advisors::logs {

// Assesses each statement of the report's digest, adds a costly-statement finding for the slow ones
// that no finding explains, ranks the findings by time, and sets Report::account.
void add_account(Report& report);

}  // namespace headroom::advisors::logs
