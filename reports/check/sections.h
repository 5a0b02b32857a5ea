#pragma once

#include "model/commands/gate.h"
#include "reports/formats/document.h"

// The sections of a report of `check`.
namespace headroom::reports {

// An empty one where the report has none.
const Gate& gate_of(const Report& report);

// `only_failures` leaves out the waived ones, and the figures of each pair.
Section gate_findings_section(const Report& report, bool only_failures);
Section waivers_section(const Report& report);
Section steps_section(const Report& report);
Section work_section(const Report& report);
Section untouched_section(const Report& report);
Section remarks_section(const Report& report);
Section limits_section(const Report& report);

// The terminal shows this too.
Sheet work_sheet(const Report& report);

}  // namespace headroom::reports
