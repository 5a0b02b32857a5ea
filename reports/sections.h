#pragma once

#include <span>

#include "model/report.h"
#include "reports/formats/document.h"

// The sections of the long forms. One that has nothing to say comes back empty.
namespace headroom::reports {

// finding_sections.cpp
Section changes_section(const Report& report);
Section answers_section(const Report& report);
Section refuted_section(const Report& report);
Section notes_section(const Report& report);
Section not_checked_section(const Report& report);

// load_sections.cpp: what the client saw.
Section checks_section(const Report& report);
Section load_section(const Run& run);
Section failures_section(const Run& run);
Section conditions_section(const Run& run);

// server_sections.cpp: what the server did.
Section statements_section(const Run& run);
// The same, and with each statement its plan after the change that fixes it.
Section statements_with_fixes_section(const Run& run, std::span<const Finding> findings);
Section storage_section(const Run& run);
Section connection_section(const Run& run);
Section activity_section(const Run& run);

// ranks_section.cpp
Section ranks_section(const Report& report);

// scheduler_section.cpp
Section scheduler_section(const Report& report);

// trace_section.cpp
Section trace_section(const TraceSummary& trace);

// The parts that the terminal shows too.
Sheet operations_sheet(const Run& run);
Sheet user_waits_sheet(const Run& run);
Sheet faults_sheet(const Run& run);
Sheet thresholds_sheet(const Report& report);
Text generator_text(const Load& load);
Facts arrival_facts(const TraceSummary& trace);
Sheet sizes_sheet(const TraceSummary& trace);
Sheet outcomes_sheet(const TraceSummary& trace);
Sheet not_replayable_sheet(const TraceSummary& trace);

}  // namespace headroom::reports
