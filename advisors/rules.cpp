#include "advisors/rules.h"

#include <array>

#include <fmt/core.h>

#include "advisors/mariadb/forms.h"
#include "advisors/sqlite/rules.h"
#include "advisors/sqlserver/rules.h"

namespace headroom::advisors {
namespace {

std::string_view without_versions(const Traits& engine) {
  return engine.row_versions ? "" : "keeps no old versions of rows in its tables";
}
std::string_view without_invalid_indexes(const Traits& engine) {
  return engine.invalid_indexes ? "" : "leaves no index behind when a build fails";
}
std::string_view without_heap(const Traits& engine) {
  return engine.heap_only_updates ? "" : "updates only the indexes whose columns change";
}
std::string_view with_own_key_indexes(const Traits& engine) {
  return engine.indexes_foreign_keys ? "indexes every foreign key by itself" : "";
}
std::string_view without_vacuum(const Traits& engine) {
  return engine.vacuum ? "" : "reuses the space of deleted rows without a vacuum";
}
std::string_view without_fill_factor(const Traits& engine) {
  return engine.fill_factor ? "" : "has no fill factor that keeps room for a table's updates";
}
std::string_view without_server(const Traits& engine) {
  return engine.server ? "" : "runs inside its client, on a file of the same machine";
}
std::string_view without_row_locks(const Traits& engine) {
  return engine.row_locks ? "" : "has one lock for the whole store, so none are taken out of order";
}

// A rule that an engine has in a form of its own.
struct OwnForm {
  Dialect dialect;
  std::string_view id;
  Advice (*advise)(const Run&);
};

const std::vector<OwnForm>& own_forms() {
  static const std::vector<OwnForm> table{
      {Dialect::mariadb, "lock-contention", mariadb::lock_contention},
      {Dialect::mariadb, "old-snapshot", mariadb::old_snapshot},
      {Dialect::mariadb, "server-settings", mariadb::server_settings},
      {Dialect::sqlite, "old-snapshot", sqlite::old_snapshot},
      {Dialect::sqlite, "lock-contention", sqlite::lock_contention},
      {Dialect::sqlite, "server-settings", sqlite::server_settings},
      {Dialect::sqlite, "unindexed-foreign-key", sqlite::unindexed_foreign_key},
      {Dialect::sqlite, "file-placement", sqlite::file_placement},
      {Dialect::sqlserver, "stale-statistics", sqlserver::stale_statistics},
      {Dialect::sqlserver, "sparse-index", sqlserver::sparse_index},
      {Dialect::sqlserver, "missing-index", sqlserver::missing_index},
      {Dialect::sqlserver, "fill-factor", sqlserver::fill_factor},
      {Dialect::sqlserver, "timeout", sqlserver::timeout},
      {Dialect::sqlserver, "lock-contention", sqlserver::lock_contention},
      {Dialect::sqlserver, "remote-hosting", sqlserver::remote_hosting},
      {Dialect::sqlserver, "history-growth", sqlserver::history_growth},
      {Dialect::sqlserver, "server-settings", sqlserver::server_settings},
  };
  return table;
}

Advice advice_of(const Rule& rule, const Run& run) {
  for (const OwnForm& own : own_forms()) {
    if (own.dialect == run.server.dialect && own.id == rule.id) return own.advise(run);
  }
  const Traits& engine = traits_of(run.server.dialect);
  if (const std::string_view why = rule.exemption ? rule.exemption(engine) : ""; !why.empty()) {
    return {
        .not_checked = {{.reason = fmt::format("Does not apply: {} {}.", engine.product, why)}}};
  }
  return rule.advise(run);
}

}  // namespace

std::span<const Rule> rules() {
  static constexpr std::array table{
      Rule{"old-snapshot", old_snapshot, without_versions},
      Rule{"stale-statistics", stale_statistics},
      Rule{"invalid-index", invalid_index, without_invalid_indexes},
      Rule{"sparse-index", sparse_index},
      Rule{"index-blocks-hot", index_blocks_hot, without_heap},
      Rule{"redundant-index", redundant_index},
      Rule{"unindexed-foreign-key", unindexed_foreign_key, with_own_key_indexes},
      Rule{"missing-index", missing_index},
      Rule{"unused-index", unused_index},
      Rule{"autovacuum", autovacuum, without_vacuum},
      Rule{"fill-factor", fill_factor, without_fill_factor},
      Rule{"timeout", timeout},
      Rule{"retry-storm", retry_storm},
      Rule{"batching", batching},
      Rule{"connection-pool", connection_pool},
      Rule{"remote-hosting", remote_hosting, without_server},
      Rule{"lock-contention", lock_contention},
      Rule{"deadlock", deadlock, without_row_locks},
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
    Advice advice = advice_of(rule, run);
    for (Proposal& proposal : advice.proposals) {
      proposal.finding.rule = rule.id;
      // Unless the rule has given each statement a relief of its own.
      if (proposal.finding.statements.empty()) {
        for (const std::string& sql : proposal.aim.statements)
          proposal.finding.statements.push_back({sql, proposal.relief});
      }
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
