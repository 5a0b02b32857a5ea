#pragma once

#include "model/report.h"
#include "reports/formats/document.h"
#include "reports/formats/screen.h"

// What the load was waiting for. Each gives nothing where the report has no such verdict.
namespace headroom::reports {

Section bottleneck_section(const Report& report);
void show_bottleneck(const Report& report, Screen& screen);

}  // namespace headroom::reports
