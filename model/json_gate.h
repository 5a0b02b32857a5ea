#pragma once

#include <array>

#include "model/gate.h"
#include "model/json_names.h"

// The stored fields of `check`.
namespace headroom::json {

inline auto names(Tag<ShutsOut>) {
  using enum ShutsOut;
  return std::to_array<Named<ShutsOut>>({{nobody, "nobody"},
                                         {writers, "writers"},
                                         {row_lockers, "row_lockers"},
                                         {readers, "readers"}});
}

void fields(auto& io, Is<Failure> auto& it) {
  io.field("kind", it.kind);
  io.field("code", it.code);
  io.field("message", it.message);
  io.field("native_code", it.native_code);
}

void fields(auto& io, Is<HeldLock> auto& it) {
  io.field("table", it.table);
  io.field("mode", it.mode);
  io.field("shuts_out", it.shuts_out);
}

void fields(auto& io, Is<TableWork> auto& it) {
  io.field("table", it.table);
  io.field("rewritten", it.rewritten);
  io.field("indexes_built", it.indexes_built);
  io.field("whole_scans", it.whole_scans);
  io.field("rows_read", it.rows_read);
  io.field("rows_inserted", it.rows_inserted);
  io.field("rows_locked", it.rows_locked);
  io.field("largest_batch", it.largest_batch);
}

void fields(auto& io, Is<MigrationStep> auto& it) {
  io.field("file", it.file);
  io.field("line", it.line);
  io.field("sql", it.sql);
  io.field("transaction", it.transaction);
  io.field("blocks", it.blocks);
  io.field("ms", it.ms);
  io.field("loaded_ms", it.loaded_ms);
  io.field("stall_ms", it.stall_ms);
  io.field("failure", it.failure);
  io.field("locks", it.locks);
  io.field("work", it.work);
  io.field("has_lock_timeout", it.has_lock_timeout);
  io.field("unseen", it.unseen);
}

void fields(auto& io, Is<GateLimits> auto& it) {
  io.field("work_rise", it.work_rise);
  io.field("wal_rise", it.wal_rise);
  io.field("stall_ms", it.stall_ms);
  io.field("locked_rows", it.locked_rows);
  io.field("small_table", it.small_table);
  io.field("migration_ms", it.migration_ms);
}

void fields(auto& io, Is<WorkChange> auto& it) {
  io.field("operation", it.operation);
  io.field("work", it.work);
  io.field("wal_bytes", it.wal_bytes);
}

void fields(auto& io, Is<Gate> auto& it) {
  io.field("migration", it.migration);
  io.field("passed", it.passed);
  io.field("limits", it.limits);
  io.field("traced", it.traced);
  io.field("steps", it.steps);
  io.field("stall_ms", it.stall_ms);
  io.field("stall_was_cut", it.stall_was_cut);
  io.field("projected_stall_ms", it.projected_stall_ms);
  io.field("operations", it.operations);
  io.field("rolls_back", it.rolls_back);
  io.field("safe_sql", it.safe_sql);
  io.field("remarks", it.remarks);
  io.field("unused_waivers", it.unused_waivers);
}

}  // namespace headroom::json
