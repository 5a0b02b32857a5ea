#pragma once

#include <vector>

#include "model/report.h"
#include "reports/formats/document.h"

// What stands beside the verdict, for the reader who goes no further.
namespace headroom::reports {

// The first three findings that ask for action, each with its gain where that was verified.
std::vector<Highlight> top_findings(const Report& report);

// Empty where the command says nothing about it.
Text room_left(const Report& report);

}  // namespace headroom::reports
