#pragma once

#include <string_view>

// Caveats of a finding that a report's verdict looks for.
namespace headroom::caveats {

constexpr std::string_view kOutOfTime = "It was not tried: the time ran out. Raise --budget.";
constexpr std::string_view kNotEveryOption =
    "Not every option was tried: the time ran out. Raise --budget.";

}  // namespace headroom::caveats
