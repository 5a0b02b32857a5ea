#pragma once

#include <string>
#include <string_view>

namespace headroom::analyzer {

// The same PostgreSQL, with the control characters in its quoted names and plain strings written as
// escapes, so that showing it cannot command a terminal.
std::string without_controls(std::string_view sql);

}  // namespace headroom::analyzer
