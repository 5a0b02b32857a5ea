#pragma once

#include <compare>
#include <string>

namespace headroom {

// The name of a table or an index, unquoted and in the catalog's own letter case.
struct Relation {
  std::string schema;
  std::string name;

  auto operator<=>(const Relation&) const = default;

  // For people. Leaves out the default schema.
  std::string label() const {
    return schema.empty() || schema == "public" ? name : schema + "." + name;
  }
};

}  // namespace headroom
