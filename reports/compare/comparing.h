#pragma once

#include <string>
#include <vector>

#include "model/commands/side_by_side.h"
#include "model/report.h"

namespace headroom::reports {

struct SavedReport {
  std::string file;
  Report report;
};

constexpr std::size_t kMostSides = 6;  // as many as a chart can tell apart

// Lines up what the reports measured and under which conditions. They may be of any commands.
SideBySide side_by_side(const std::vector<SavedReport>& saved);

// Those of the report's conditions that bear on its figures, with every side's value.
std::vector<SideBySide::Condition> conditions_in(const std::vector<SavedReport>& saved);

}  // namespace headroom::reports
