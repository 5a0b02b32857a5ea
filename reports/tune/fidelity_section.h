#pragma once

#include "reports/formats/document.h"

// How a captured load compares with production. Without one, these are empty.
namespace headroom::reports {

Section fidelity_section(const Report& report);
std::vector<Text> fidelity_remarks(const Report& report);

}  // namespace headroom::reports
