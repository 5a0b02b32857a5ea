#pragma once

#include <algorithm>

#include "model/shape.h"

// Questions about a statement's shape.
namespace headroom {

// The first table that it inserts into, updates or deletes from; null where its text shows none.
inline const Access* first_write(const Shape& shape) {
  const auto found = std::ranges::find_if(
      shape.accesses, [](const Access& access) { return access.write != Write::none; });
  return found == shape.accesses.end() ? nullptr : &*found;
}

inline bool writes(const std::optional<Shape>& shape) {
  return shape && first_write(*shape) != nullptr;
}

}  // namespace headroom
