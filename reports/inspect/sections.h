#pragma once

#include "model/commands/inspection.h"
#include "model/report.h"
#include "model/server/live.h"
#include "reports/formats/document.h"

// The sections that only a live store's report has. Those that take a Run need Run::live.
namespace headroom::reports::live {

Section sessions_section(const Run& run);
Section statements_section(const Run& run);
Section storage_section(const Run& run);
Section record_section(const Run& run);  // empty where the server keeps no record
Section link_section(const Run& run);
Section conditions_section(const Run& run);

// The parts that the terminal shows too.
Sheet gauges_sheet(const Run& run);
Sheet statements_sheet(const Run& run, std::size_t most);

}  // namespace headroom::reports::live
