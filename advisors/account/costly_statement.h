#pragma once

#include <vector>

#include "advisors/account/proportion.h"
#include "advisors/rules.h"
#include "model/finding.h"

namespace headroom::advisors {

struct Unfixed {
  const Statement* statement = nullptr;
  const Proportion* proportion = nullptr;
  const Statement* caller = nullptr;  // of a nested one, where we can tell
};

// A finding for each of the largest, and one for all the rest. `findings` tell what was tried.
std::vector<Finding> costly_statements(std::vector<Unfixed> unfixed,
                                       const std::vector<Finding>& findings, const Run& run);

}  // namespace headroom::advisors
