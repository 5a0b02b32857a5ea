#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"

namespace headroom::gate {

// Lets a failure pass. It matches the findings of its rule that agree with all that it names.
struct Waiver {
  std::string place;  // "waivers.toml:3"
  std::string rule;
  std::string reason;
  std::optional<std::string> file;  // the migration's path, or its last parts
  std::optional<int> line;
  std::optional<std::string> subject;
  std::optional<std::string> expires;  // its last day: "2027-01-31"
};

// Throws InputError.
std::vector<Waiver> read_waivers(const std::filesystem::path& path);

// Makes notes of the findings that are waived. A migration that does not run cannot be. Returns a
// sentence for each waiver that did nothing.
std::vector<std::string> apply_waivers(const std::vector<Waiver>& waivers, const std::string& today,
                                       std::vector<Finding>& findings);

}  // namespace headroom::gate
