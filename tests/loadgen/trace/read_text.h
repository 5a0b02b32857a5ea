#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <unistd.h>

#include "base/error.h"
#include "loadgen/trace/trace.h"

namespace headroom::loadgen {

using Counts = std::map<std::string, std::uint64_t>;
using Names = std::vector<std::string>;
using testing::HasSubstr;

inline Trace read_text(const std::string& text, const Names& columns = {}) {
  struct File {
    ~File() { ::unlink(path.c_str()); }
    std::string path = testing::TempDir() + std::to_string(::getpid()) + "-history";
  } file;
  std::ofstream(file.path, std::ios::binary) << text;
  return read_trace(file.path, columns);
}

// The message with which the text is refused. The file in it is named "...history".
inline std::string refusal(const std::string& text, const Names& columns = {}) {
  try {
    read_text(text, columns);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace headroom::loadgen
