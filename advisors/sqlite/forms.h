#pragma once

#include <optional>
#include <string>

#include "model/proposal.h"
#include "model/run.h"

// The rules that take another form on SQLite, which has one writer and no server.
namespace headroom::advisors::sqlite {

Advice server_settings(const Run& run);
Advice file_placement(const Run& run);
Advice old_snapshot(const Run& run);
Advice lock_contention(const Run& run);
Advice unindexed_foreign_key(const Run& run);

inline std::optional<double> counter(const Run& run, const std::string& name) {
  const auto found = run.server.counters.find(name);
  return found == run.server.counters.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace headroom::advisors::sqlite
