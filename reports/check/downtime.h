#pragma once

#include "model/commands/gate.h"
#include "model/report.h"
#include "reports/formats/document.h"
#include "reports/formats/screen.h"

// For those who run someone else's migration, and so must stop the scheduler for it.
namespace headroom::reports {

Section downtime_section(const Report& report);
void show_downtime(const Report& report, Screen& screen);

}  // namespace headroom::reports
