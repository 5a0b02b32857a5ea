#include "model/scheduler.h"

#include <fnmatch.h>

#include "model/error.h"
#include "model/units.h"

namespace headroom {

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

std::optional<double> amount_in(const std::string& setting) {
  const bool is_time = setting.ends_with('s') || setting.ends_with("min") || setting.ends_with('h');
  try {
    return is_time ? to_seconds(parse_duration(setting, "")) : parse_bytes(setting, "");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace headroom
