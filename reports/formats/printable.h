#pragma once

#include <string>
#include <string_view>

// Users' text, made harmless to show. Each format adds its own escaping to this.
namespace headroom::reports {

// Valid UTF-8 whose only control characters are line feed and tab. The others, and those that
// reorder text or that XML forbids, are spelt out: \u001b.
std::string printable(std::string_view text);

// The same, with each run of white space as one space.
std::string printable_line(std::string_view text);

}  // namespace headroom::reports
