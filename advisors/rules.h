#pragma once

#include <span>
#include <string_view>

#include "model/proposal.h"
#include "model/run.h"
#include "model/traits.h"

// An advisor is a pure function from a run to suspicions. It knows no table or column by name.
// Each has one source, one test and one entry in docs/rules/, all named after its rule id.
namespace headroom::advisors {

Advice missing_index(const Run& run);
Advice unindexed_foreign_key(const Run& run);
Advice unused_index(const Run& run);
Advice redundant_index(const Run& run);
Advice invalid_index(const Run& run);
Advice index_blocks_hot(const Run& run);

Advice fill_factor(const Run& run);
Advice sparse_index(const Run& run);
Advice autovacuum(const Run& run);
Advice old_snapshot(const Run& run);
Advice stale_statistics(const Run& run);

Advice timeout(const Run& run);
Advice retry_storm(const Run& run);
Advice batching(const Run& run);

Advice connection_pool(const Run& run);
Advice remote_hosting(const Run& run);

Advice lock_contention(const Run& run);
Advice deadlock(const Run& run);

Advice history_growth(const Run& run);
Advice key_exhaustion(const Run& run);
Advice server_settings(const Run& run);
Advice file_placement(const Run& run);

struct Rule {
  std::string_view id;
  Advice (*advise)(const Run&);
  // Why the rule does not apply to an engine, after that engine's name. Null or empty where it
  // does.
  std::string_view (*exemption)(const Traits&) = nullptr;
};

// Repairs come before additions: where two cures do equally well, the earlier rule's is kept.
std::span<const Rule> rules();

// Every rule's advice, in the order of rules(). Fills in Finding::rule and NotChecked::rule, so
// that advisors need not.
Advice advise(const Run& run);

}  // namespace headroom::advisors
