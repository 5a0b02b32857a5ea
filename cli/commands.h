#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headroom::cli {

enum class Exit { done = 0, failed_check = 1, bad_input = 2, could_not_measure = 3 };

using Arguments = std::vector<std::string>;  // those after the command's name

// Each throws InputError or MeasureError.
Exit tune(const Arguments& arguments);
Exit stress(const Arguments& arguments);
Exit trace(const Arguments& arguments);
Exit scenario(const Arguments& arguments);

// Runs the command that the first argument names.
Exit dispatch(const Arguments& arguments);

std::string_view version();

}  // namespace headroom::cli
