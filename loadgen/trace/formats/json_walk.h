#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace headroom::loadgen::trace {

// A path is the keys that lead to a value, in lower case and without array positions:
// "/workflow/tasks/id". Offsets are bytes from the start of the text.
struct JsonVisitor {
  // Each string and number, as text.
  std::function<void(std::string_view path, std::string_view text)> value;
  std::function<void(std::string_view path, std::size_t offset)> object_end;
};

struct JsonError {
  std::size_t offset = 0;
  std::string message;
  bool past_limit = false;
};

// Visits a document without building it in memory.
std::optional<JsonError> walk_json(std::string_view text, const JsonVisitor& visitor);

}  // namespace headroom::loadgen::trace
