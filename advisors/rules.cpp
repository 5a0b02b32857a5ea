#include "advisors/rules.h"

#include <array>

namespace headroom::advisors {

std::span<const Rule> rules() {
  static constexpr std::array table{
      Rule{"old-snapshot", old_snapshot},
      Rule{"stale-statistics", stale_statistics},
      Rule{"invalid-index", invalid_index},
      Rule{"sparse-index", sparse_index},
      Rule{"index-blocks-hot", index_blocks_hot},
      Rule{"redundant-index", redundant_index},
      Rule{"unindexed-foreign-key", unindexed_foreign_key},
      Rule{"missing-index", missing_index},
      Rule{"unused-index", unused_index},
      Rule{"autovacuum", autovacuum},
      Rule{"fill-factor", fill_factor},
      Rule{"timeout", timeout},
      Rule{"retry-storm", retry_storm},
      Rule{"batching", batching},
      Rule{"connection-pool", connection_pool},
      Rule{"remote-hosting", remote_hosting},
      Rule{"lock-contention", lock_contention},
      Rule{"deadlock", deadlock},
      Rule{"history-growth", history_growth},
      Rule{"key-exhaustion", key_exhaustion},
      Rule{"server-settings", server_settings},
      Rule{"file-placement", file_placement},
  };
  return table;
}

Advice advise(const Run& run) {
  Advice all;
  for (const Rule& rule : rules()) {
    Advice advice = rule.advise(run);
    for (Proposal& proposal : advice.proposals) {
      proposal.finding.rule = rule.id;
      all.proposals.push_back(std::move(proposal));
    }
    for (NotChecked& gap : advice.not_checked) {
      gap.rule = rule.id;
      all.not_checked.push_back(std::move(gap));
    }
  }
  return all;
}

}  // namespace headroom::advisors
