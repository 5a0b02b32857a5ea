#include "engines/postgres/live/blind_spots.h"

namespace headroom::postgres {
namespace {

using Sight = BlindSpots::Sight;

std::vector<const char*> rules_that_need(Sight sight) {
  switch (sight) {
    case Sight::everything:
      return {"missing-index", "unindexed-foreign-key", "unused-index",     "redundant-index",
              "invalid-index", "index-blocks-hot",      "fill-factor",      "sparse-index",
              "autovacuum",    "old-snapshot",          "stale-statistics", "history-growth",
              "key-exhaustion"};
    case Sight::statements:
      return {"missing-index",  "unindexed-foreign-key", "index-blocks-hot", "fill-factor",
              "autovacuum",     "stale-statistics",      "batching",         "history-growth",
              "server-settings"};
    case Sight::sessions:
      return {"lock-contention", "old-snapshot", "timeout", "remote-hosting", "file-placement"};
    case Sight::writes:
      return {"unindexed-foreign-key", "unused-index",    "index-blocks-hot",
              "fill-factor",           "autovacuum",      "old-snapshot",
              "stale-statistics",      "history-growth",  "deadlock",
              "file-placement",        "lock-contention", "missing-index"};
    case Sight::nested_statements:
    case Sight::column_statistics:
      return {"missing-index"};
    case Sight::sequences:
      return {"key-exhaustion"};
    case Sight::index_definitions:
      return {"missing-index", "unindexed-foreign-key", "redundant-index", "index-blocks-hot"};
    case Sight::index_pages:
      return {"sparse-index"};
    case Sight::table_pages:
      return {"autovacuum"};
    case Sight::connection_counts:
      return {"connection-pool"};
  }
  return {};
}

}  // namespace

void BlindSpots::set(Sight sight, std::string reason) {
  if (reason.empty()) {
    reasons_.erase(sight);
  } else {
    reasons_[sight] = std::move(reason);
  }
}

std::vector<NotChecked> BlindSpots::all() const {
  std::vector<NotChecked> gaps;
  for (const auto& [sight, reason] : reasons_) {
    for (const char* rule : rules_that_need(sight)) gaps.push_back({rule, reason});
  }
  return gaps;
}

}  // namespace headroom::postgres
