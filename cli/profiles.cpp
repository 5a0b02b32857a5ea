#include "cli/profiles.h"

#include <algorithm>

#include "analyzer/live/profile.h"
#include "loadgen/small_file.h"

namespace headroom::cli {

Flag profile_flag() {
  return {"profile", "FILE", "Recognise a scheduler of your own; may repeat", Flag::Takes::many};
}

std::vector<Scheduler> profiles_from(const Flags& flags) {
  constexpr std::size_t kMostProfileBytes = 100'000;
  std::vector<Scheduler> profiles;
  for (const std::string& path : flags.all("profile")) {
    profiles.push_back(
        analyzer::parse_profile(loadgen::read_small_file(path, kMostProfileBytes), path));
  }
  std::ranges::move(analyzer::builtin_profiles(), std::back_inserter(profiles));
  return profiles;
}

}  // namespace headroom::cli
