#pragma once

#include <string_view>
#include <vector>

namespace headroom {

using Fields = std::vector<std::string_view>;

// As a separator, stands for any run of spaces and tabs.
constexpr char kBlanks = ' ';

// Splits a row into trimmed fields, without their enclosing quotes. A quote that does not enclose
// a whole field is a plain character. Returns false if a quote is still open at the row's end.
bool split(std::string_view row, char separator, Fields& fields);
Fields split(std::string_view row, char separator);

}  // namespace headroom
