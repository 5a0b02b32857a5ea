#pragma once

#include <string>

namespace headroom {

enum class About {
  unknown,  // in a report that was saved without it
  table,
  column,
  index,
  new_index,
  statement,
  operation,
  session,
  setting,
  connecting,        // how often clients do
  connection_limit,  // how many they hold
  load,
  migration,
  server,  // or the store as a whole
};

// What a finding is about. With the rule, it identifies the finding.
struct Subject {
  About kind = About::unknown;
  std::string name;   // for people, and for waivers
  std::string table;  // of a new index

  bool operator==(const Subject&) const = default;
};

}  // namespace headroom
