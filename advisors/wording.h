#pragma once

#include <string>
#include <string_view>

#include "model/run.h"

// The text and the round figures of findings.
namespace headroom::advisors {

// A statement in a sentence: abridged and quoted.
std::string cited(std::string_view sql);
// The same, with its place in the user's script or its name in a scenario.
std::string cited(const Statement& statement);

// The nearest of 1, 2, 5, 10, 20, 50, ... in that direction; never below 1.
double round_up(double value);
double round_down(double value);

}  // namespace headroom::advisors
