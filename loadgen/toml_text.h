#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "model/error.h"

// What every reader of a user's TOML file needs. Both throw InputError, with the path and the line.
namespace headroom::loadgen {

inline toml::table parse_toml(std::string_view text, const std::string& path) {
  constexpr std::size_t kMaxLineBytes = 2000;  // also bounds how deep a dotted key can nest
  std::string_view rest = text;
  for (int line = 1; !rest.empty(); ++line) {
    const std::size_t length = std::min(rest.find('\n'), rest.size());
    if (length > kMaxLineBytes) {
      throw InputError(
          fmt::format("{}:{}: the line is longer than {} bytes", path, line, kMaxLineBytes));
    }
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

// The value as it would be typed on a command line.
inline std::string text_of(const toml::node& node, const std::string& path) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  throw InputError(fmt::format("{}:{}: expected a number, true, false, or text in quotes", path,
                               node.source().begin.line));
}

}  // namespace headroom::loadgen
