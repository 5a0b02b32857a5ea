#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headroom {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);  // ASCII letters only
std::string upper_case(std::string_view text);

std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
// Each run of white space becomes one space.
std::string on_one_line(std::string_view text);
// At most `width` characters, ending in "…" where cut. Never splits a UTF-8 sequence.
std::string shortened(std::string_view text, std::size_t width);
// " Did you mean 'x'?" for the nearest of `known`, or nothing where none is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

}  // namespace headroom
