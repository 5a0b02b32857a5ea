#include "engines/common/copies.h"

#include <cstdio>

#include <fmt/core.h>

#include "engines/common/scratch.h"

namespace headroom::engines {

std::string new_copy_prefix() { return "headroom_" + random_token(12) + "_"; }

void tell_of_undropped_copy(const std::string& name, const std::string& cause) {
  fmt::print(
      stderr,
      "headroom: our copy {} may still be on the server, and the next run there removes it: {}\n",
      name, cause);
}

void tell_of_removed_copy(const std::string& name) {
  fmt::print(stderr, "headroom: removed {}, a copy that an earlier run left on the server\n", name);
}

}  // namespace headroom::engines
