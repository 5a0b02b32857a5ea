#include "base/toml_file.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace headroom {
namespace {

constexpr std::size_t kMostLineBytes = 2000;
constexpr std::ptrdiff_t kMostDotsBeforeLists = 2000;

// Each dot of a key nests a table, and the parser follows them on the stack. Only a list lets that
// nesting go on past the end of a line.
void refuse_deep_nesting(std::string_view text, const std::string& path) {
  std::ptrdiff_t dots = 0;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.size() > kMostLineBytes) {
      throw InputError(
          fmt::format("{}:{}: the line is longer than {} bytes", path, number, kMostLineBytes));
    }
    if (const std::size_t list = line.rfind('['); list != std::string_view::npos)
      dots += std::ranges::count(line.substr(0, list), '.');
    if (dots > kMostDotsBeforeLists)
      throw InputError(fmt::format("{}:{}: the keys nest too deeply", path, number));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& path) {
  refuse_deep_nesting(text, path);
  try {
    return toml::parse(text, std::string_view(path));
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

std::string place_of(const toml::node& node) {
  const toml::source_region& source = node.source();
  return fmt::format("{}:{}", source.path ? *source.path : "", source.begin.line);
}

void refuse_at(const toml::node& node, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", place_of(node), cause));
}

void refuse_other_keys(const toml::table& table, const std::vector<std::string>& known) {
  for (const auto& [key, node] : table) {
    if (std::ranges::count(known, key.str()) > 0) continue;
    refuse_at(node, fmt::format("unknown key '{}'.{} The keys here are {}.", key.str(),
                                suggestion(key.str(), known), joined(known)));
  }
}

std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  refuse_at(node, "expected a number, true, false, or text in quotes");
}

}  // namespace headroom
