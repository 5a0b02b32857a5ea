#pragma once

#include "model/report.h"

namespace headroom::analyzer {

// Statements and plans lose their literals as they are read. This takes out those that advisors and
// error messages still needed: the values in a server's errors, and the conditions and
// expressions of indexes that name anything but a state. The report is then fit only for output.
void hide_remaining_literals(Report& report);

}  // namespace headroom::analyzer
