#pragma once

#include <vector>

#include "model/proposal.h"

namespace headroom::advisors::live {

// The gravest first, each cause followed by its symptoms, which name it in Finding::caused_by. A
// cause is as grave as its worst symptom.
std::vector<Finding> causes_first(std::vector<Proposal> proposals, const Run& run);

}  // namespace headroom::advisors::live
