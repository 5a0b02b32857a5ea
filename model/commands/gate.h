#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/commands/migration.h"
#include "model/finding.h"

namespace headroom {

constexpr const char* kMigrationBlocks = "migration-blocks";
constexpr const char* kMigrationBreaks = "migration-breaks";
constexpr const char* kMigrationRegresses = "migration-regresses";

// What `check` lets pass.
struct GateLimits {
  double work_rise = 0.25;         // of an operation's work
  std::optional<double> wal_rise;  // empty: WAL is shown, and not judged
  double stall_ms = 1000;
  double locked_rows = 50'000;   // in one transaction, however they were chosen
  double small_table = 100;      // rows, below which a table that does not grow is a lookup table
  double migration_ms = 60'000;  // after which it is stopped
};

// For one operation, on average.
struct WorkChange {
  std::string operation;
  Pair work;  // in the server's unit: buffers, on PostgreSQL
  Pair wal_bytes;
};

// A file, or a tool's revision. Without a name, what the tool does outside any.
struct DowntimePart {
  std::string name;
  double measured_ms = 0;
  double ms = 0;
};

struct DowntimeTable {
  Relation table;
  double rows_here = 0;
  double rows = 0;  // in production
  double ms = 0;    // that grow with those rows, and that a purge would cut in proportion
};

// The whole migration with the scheduler stopped: measured here, and projected to production.
struct Downtime {
  double measured_ms = 0;
  double ms = 0;
  double low_ms = 0;
  double high_ms = 0;
  std::vector<DowntimePart> revisions;  // in order
  std::vector<DowntimeTable> tables;    // costliest first
};

// What `check` found, besides its findings.
struct Gate {
  std::string migration;       // for people: its files, or "the command"
  std::optional<bool> passed;  // empty where the check was cut short
  GateLimits limits;
  bool traced = false;  // the steps have their locks and work
  std::vector<MigrationStep> steps;
  std::optional<double> stall_ms;  // the longest that one statement of the load waited
  bool stall_was_cut = false;      // we stopped the migration, so that is a lower bound
  std::optional<double> projected_stall_ms;
  std::vector<WorkChange> operations;
  std::optional<bool> rolls_back;
  std::string safe_sql;              // the whole migration in its safe form, where that passed
  std::vector<std::string> remarks;  // worth knowing, and no cause to fail
  std::vector<std::string> unused_waivers;
  std::string convention;  // by which the files were run; empty for a command
  std::vector<MigrationStep> rollback_steps;
  std::vector<std::string> untouched;  // what the migration changes and the load never uses
  bool store_is_empty = false;
  std::optional<Downtime> downtime;  // where production's rows were given
};

// A waived finding is a note.
inline bool fails_gate(const Finding& finding) { return finding.severity != Severity::note; }

// "V2__index.sql:3", or of a tool "statement 3 of revision 4e1f".
inline std::string place_of(const MigrationStep& step) {
  return (step.file.empty() ? "statement " : step.file + ":") + std::to_string(step.line) +
         (step.revision.empty() ? "" : " of revision " + step.revision);
}

}  // namespace headroom
