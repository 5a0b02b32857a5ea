#include "model/commands/bottleneck.h"

#include <array>

namespace headroom {

std::string_view name_of(Resource resource) {
  constexpr std::array kNames{"processor", "memory",      "flush",         "network",
                              "locks",     "connections", "serial-client", "generator"};
  return kNames.at(static_cast<std::size_t>(resource));
}

}  // namespace headroom
