#pragma once

#include "advisors/rewrites/places.h"

namespace headroom::advisors::rewrites {

// A note, without its summary, that aims the patterns' forms at the statement's work. It has no
// options where none of them can be tried. Empty where no pattern fits.
std::optional<Proposal> propose_forms(const std::vector<Pattern*>& patterns,
                                      const Statement& statement, const Run& run);

}  // namespace headroom::advisors::rewrites
