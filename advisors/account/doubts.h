#pragma once

#include <string>
#include <vector>

#include "model/run.h"

namespace headroom::advisors {

// Why the run cannot show that its store is healthy, whatever its statements cost. A sentence each,
// the gravest first.
std::vector<std::string> doubts_about(const Run& run);

// Failures and waits, which are doubts too unless a finding tells of a fault.
std::vector<std::string> troubles_in(const Run& run);

}  // namespace headroom::advisors
