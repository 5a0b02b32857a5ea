#pragma once

#include <string>

#include "model/report.h"
#include "reports/formats/screen.h"

// Parts of the terminal's screen that several commands show.
namespace headroom::reports {

void show_findings(const Report& report, Screen& screen);
void show_load(const Run& run, Screen& screen);
void show_trace(const TraceSummary& trace, Screen& screen);
// The invariants, and what else the long forms hold.
void show_assurances(const Report& report, Screen& screen);

// The path as one word for a shell.
std::string path_in(const std::string& folder, const char* file);

}  // namespace headroom::reports
