#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace headroom {

// A line of a file, for messages.
struct Place {
  std::string_view path;
  int line = 0;

  std::string describe(std::string_view cause) const {
    return std::string(path) + ':' + std::to_string(line) + ": " + std::string(cause);
  }
  [[noreturn]] void fail(std::string_view cause) const { throw InputError(describe(cause)); }
};

}  // namespace headroom
