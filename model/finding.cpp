#include "model/finding.h"

#include <array>

namespace headroom {

std::string_view name_of(Severity severity) {
  return std::array{"critical", "warning", "note"}.at(static_cast<std::size_t>(severity));
}

std::string_view name_of(Status status) {
  constexpr std::array names{"verified", "predicted", "refuted", "inconclusive"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Actor actor) {
  return std::array{"dba", "configuration", "authors"}.at(static_cast<std::size_t>(actor));
}

}  // namespace headroom
