#pragma once

#include <filesystem>
#include <string>

#include <fmt/core.h>

#include "loadgen/script/text_file.h"
#include "model/error.h"
#include "model/units.h"

namespace headroom::loadgen {

// The whole of a text file, as TextFile reads it. Throws InputError.
inline std::string read_small_file(const std::filesystem::path& path, std::size_t most_bytes) {
  std::string text;
  for (TextFile file(path); file.read(text);) {
    if (text.size() <= most_bytes) continue;
    throw InputError(fmt::format("{}: the file is larger than {}", path.string(),
                                 format_bytes(static_cast<double>(most_bytes))));
  }
  return text;
}

}  // namespace headroom::loadgen
