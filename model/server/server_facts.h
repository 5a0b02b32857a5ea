#pragma once

#include <string>

#include "model/run.h"

namespace headroom {

// Empty where the server shows no such setting.
inline std::string setting_of(const Run& run, const std::string& name) {
  const auto found = run.server.settings.find(name);
  return found == run.server.settings.end() ? "" : found->second;
}

// 0 where the server shows no such counter.
inline double counter_of(const Run& run, const std::string& name) {
  const auto found = run.server.counters.find(name);
  return found == run.server.counters.end() ? 0 : found->second;
}

}  // namespace headroom
