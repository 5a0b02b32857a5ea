#pragma once

#include <string>

#include "model/commands/capacity.h"
#include "reports/formats/document.h"

// The sections of a capacity report. One that has nothing to say comes back empty.
namespace headroom::reports {

Section limit_section(const Capacity& capacity);
Section sizing_section(const Capacity& capacity);
Section scaling_section(const Capacity& capacity);
Section growth_section(const Capacity& capacity);
Section scorecard_section(const Scorecard& scorecard);

// The parts that the terminal shows too.
std::string rate_text(double rate, const Capacity& capacity);  // "640 tasks a second"
std::string interval_text(const RateLimit& limit);
std::string demand_text(const Capacity& capacity);
std::string scaling_text(const Scaling& scaling);
std::string footprint_text(const Footprint& footprint);
std::string days_text(double days);
Sheet figures_sheet(const std::vector<Figure>& figures, bool with_notes);
Sheet deadlines_sheet(const Growth& growth);

}  // namespace headroom::reports
