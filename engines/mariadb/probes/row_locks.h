#pragma once

#include <map>
#include <string>
#include <vector>

#include "db/migration.h"
#include "engines/mariadb/probes/probe_connection.h"
#include "sql/tokens.h"

namespace headroom::mariadb {

// Finds the rows that a migration's statements lock. InnoDB locks those that a write passes or
// copies, and not just those that it changes, so another connection tries them. Throws
// MeasureError.
class RowLockTracer {
 public:
  // `sizes` has the rows of each table, and may change between calls.
  RowLockTracer(ProbeConnection& probe, const std::map<std::string, double>& sizes)
      : probe_(probe), sizes_(sizes) {}

  void forget_locks() { locked_.clear(); }

  // `named` are the tables in its text, with the one that it writes first.
  db::Result trace(db::Session& session, const db::Send& send, const std::vector<Relation>& named,
                   MigrationStep& step);
  // CREATE TABLE ... SELECT commits by itself, so this fills a temporary table in its place.
  void trace_copy(db::Session& session, Tokens tokens, const std::vector<Relation>& named,
                  MigrationStep& step);
  // From the server's counters. Where it altered a table, also gives the most rows that it can have
  // copied.
  db::Result trace_routine(db::Session& session, const db::Send& send, MigrationStep& step,
                           double& rows_copied);

 private:
  void add_locks(db::Session& session, std::vector<Relation> tables, double rows_read,
                 MigrationStep& step);

  ProbeConnection& probe_;
  const std::map<std::string, double>& sizes_;
  std::map<std::string, double> locked_;  // by the transaction so far
};

}  // namespace headroom::mariadb
