#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace headroom::sqlserver {

inline std::filesystem::path in_tests(const std::string& path) {
  return std::filesystem::path(HEADROOM_SOURCE_DIR) / "tests/engines/sqlserver" / path;
}

inline std::string content_of(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

// One result of made-up/troubled or made-up/healthy, as plain CSV.
inline std::string made_up(const std::string& set, std::string_view result) {
  return content_of(in_tests("made-up/" + set + "/" + std::string(result) + ".csv"));
}

}  // namespace headroom::sqlserver
