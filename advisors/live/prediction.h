#pragma once

#include <functional>

#include "model/proposal.h"

// What takes the place of a trial where the store is not ours to change.
namespace headroom::advisors::live {

using Render = std::function<ChangeSql(const Change&)>;

// Every rule's advice as finished findings: each has its likeliest fix as SQL, the severity that
// the evidence alone can carry, and its basis. `earlier` may be null; see analyzer::Watched.
Advice predict(const Run& run, const Run* earlier, const Render& render);

}  // namespace headroom::advisors::live
