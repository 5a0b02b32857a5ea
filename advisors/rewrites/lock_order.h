#pragma once

#include "advisors/rewrites/places.h"

namespace headroom::advisors::rewrites {

// Has each of these scripts and functions lock the rows that it will write before it writes any:
// the tables by name, and the rows of each by key. Empty where there is nothing to put in order.
std::optional<Option> locks_in_key_order(const std::vector<std::vector<Place>>& bodies,
                                         const Statement& sent, const Run& run);

}  // namespace headroom::advisors::rewrites
