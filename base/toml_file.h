#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <toml++/toml.h>

// What every reader of a user's TOML file needs. Each refusal is an InputError, with the path and
// the line.
namespace headroom {

// Its nodes remember `path`.
toml::table parse_toml(std::string_view text, const std::string& path);

// PATH:LINE
std::string place_of(const toml::node& node);

[[noreturn]] void refuse_at(const toml::node& node, std::string_view cause);

void refuse_other_keys(const toml::table& table, const std::vector<std::string>& known);

// The value as it would be typed on a command line.
std::string text_of(const toml::node& node);

}  // namespace headroom
