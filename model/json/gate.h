#pragma once

#include <array>

#include "model/commands/gate.h"
#include "model/json/names.h"

// The stored fields of `check`.
namespace headroom::json {

inline auto names(Tag<ShutsOut>) {
  using enum ShutsOut;
  return std::to_array<Named<ShutsOut>>({{nobody, "nobody"},
                                         {writers, "writers"},
                                         {row_lockers, "row_lockers"},
                                         {readers, "readers"}});
}

void fields(auto& io, Is<Failure> auto& it) { HEADROOM_FIELDS(kind, code, message, native_code); }

void fields(auto& io, Is<HeldLock> auto& it) { HEADROOM_FIELDS(table, mode, shuts_out); }

void fields(auto& io, Is<TableWork> auto& it) {
  HEADROOM_FIELDS(table, rewritten, indexes_built, whole_scans, rows_read, rows_inserted,
                  rows_locked, largest_batch, rows_pinned);
}

void fields(auto& io, Is<MigrationStep> auto& it) {
  HEADROOM_FIELDS(file, line, sql, transaction, blocks, ms, loaded_ms, stall_ms, failure, locks,
                  work, has_lock_timeout, unseen, revision, tool_ms, held_up_load);
}

void fields(auto& io, Is<GateLimits> auto& it) {
  HEADROOM_FIELDS(work_rise, wal_rise, stall_ms, locked_rows, small_table, migration_ms);
}

void fields(auto& io, Is<WorkChange> auto& it) { HEADROOM_FIELDS(operation, work, wal_bytes); }

void fields(auto& io, Is<DowntimePart> auto& it) { HEADROOM_FIELDS(name, measured_ms, ms); }

void fields(auto& io, Is<DowntimeTable> auto& it) { HEADROOM_FIELDS(table, rows_here, rows, ms); }

void fields(auto& io, Is<Downtime> auto& it) {
  HEADROOM_FIELDS(measured_ms, ms, low_ms, high_ms, revisions, tables);
}

void fields(auto& io, Is<Gate> auto& it) {
  HEADROOM_FIELDS(migration, passed, limits, traced, steps, stall_ms, stall_was_cut,
                  projected_stall_ms, operations, rolls_back, safe_sql, remarks, unused_waivers,
                  convention, rollback_steps, untouched, store_is_empty, downtime);
}

}  // namespace headroom::json
