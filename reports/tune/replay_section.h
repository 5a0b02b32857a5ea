#pragma once

#include <vector>

#include "model/run.h"
#include "reports/formats/document.h"

// How true a run was to the log that it replayed. Both are empty for any other load.
namespace headroom::reports {

Section replay_section(const Run& run);
std::vector<Text> replay_remarks(const Run& run);

}  // namespace headroom::reports
