#pragma once

#include <vector>

#include "model/proposal.h"

namespace headroom::advisors::live {

// Every busy table's statistics lag. Makes that a note where another fault explains the statement.
void excuse_statistics(std::vector<Proposal>& proposals);

// The gravest first and, among those, the one whose fix saves most time. Each cause is followed by
// its symptoms, which name it in Finding::caused_by, and is as grave as the worst of them.
std::vector<Finding> causes_first(std::vector<Proposal> proposals, const Run& run);

}  // namespace headroom::advisors::live
