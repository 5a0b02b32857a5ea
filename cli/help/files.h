#pragma once

#include <map>
#include <string>

#include "base/embedded.h"

namespace headroom::cli {

// The templates of this folder, and the pages of docs/rules.
const EmbeddedFiles& help_files();

// The template, with a value in place of each @NAME@.
inline std::string filled(std::string_view path, const std::map<std::string, std::string>& values) {
  std::string text(help_files().at(path));
  for (auto [name, value] : values) {
    if (value.ends_with('\n')) value.pop_back();
    const std::string slot = "@" + name + "@";
    text.replace(text.find(slot), slot.size(), value);
  }
  return text;
}

}  // namespace headroom::cli
