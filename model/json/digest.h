#pragma once

#include "model/commands/digest.h"
#include "model/json/account.h"
#include "model/json/cut_off.h"
#include "model/json/names.h"
#include "model/json/run.h"

namespace headroom::json {

inline auto names(Tag<LogEvent>) {
  using enum LogEvent;
  return by_name_of(timeouts, cancellations, lock_timeouts, deadlocks, serialization_failures,
                    other_errors, resends, lock_waits, connections, refused_connections,
                    temporary_files, autovacuums, aggressive_autovacuums, cancelled_autovacuums,
                    autoanalyzes, checkpoints, early_checkpoints, crash_reports, disk_full_errors,
                    memory_errors, storage_errors);
}

void fields(auto& io, Is<LogFile> auto& it) {
  HEADROOM_FIELDS(name, format, dialect, wrapper, prefix, lines, skipped_lines, entries,
                  is_newest_first, damage, first_at, last_at);
}

void fields(auto& io, Is<LoggedStatement> auto& it) {
  HEADROOM_FIELDS(sql, calls, timed_calls, total_ms);
  io.derived("mean_ms", it.mean_ms());
  HEADROOM_FIELDS(p50_ms, p95_ms, p99_ms, max_ms);
  io.optional_field("planning_ms", it.planning_ms);
  io.optional_field("lock_ms", it.lock_ms);
  io.optional_field("temporary_bytes", it.temporary_bytes);
  io.optional_field("rows", it.rows);
  io.optional_field("rows_examined", it.rows_examined);
  io.optional_field("logical_reads", it.logical_reads);
  HEADROOM_FIELDS(events, most_failures_in_a_row);
  io.optional_field("last_failure_at", it.last_failure_at);
  io.optional_field("timed_out_after_ms", it.timed_out_after_ms);
  io.optional_field("blocked_by", it.blocked_by);
  io.optional_field("plan", it.plan);
  io.optional_field("example", it.example);
  fields(io, it.entry);
}

void fields(auto& io, Is<LogSlice> auto& it) {
  HEADROOM_FIELDS(at, statements, total_ms, max_ms, events);
}

void fields(auto& io, Is<LoggedError> auto& it) {
  HEADROOM_FIELDS(message, count, sql, kind, first_at, last_at);
}

void fields(auto& io, Is<LoggedDeadlock> auto& it) { HEADROOM_FIELDS(statements, table, count); }

void fields(auto& io, Is<LoggedConnections> auto& it) {
  HEADROOM_FIELDS(by_client, peak_in_a_second, seconds_with_any, ended, median_session_ms);
}

void fields(auto& io, Is<LoggedVacuums> auto& it) {
  HEADROOM_FIELDS(table, events, total_ms, longest_ms, rows_removed, rows_left, dead_rows_left);
}

void fields(auto& io, Is<Traced> auto& it) {
  HEADROOM_FIELDS(database, cut_offs, shows_timeouts, shows_deadlocks, lost_events, doubts);
}

// Flattened into the report, so that its statements stand where those of a run do.
void fields(auto& io, Is<Digest> auto& it) {
  HEADROOM_FIELDS(statements);
  io.group("digest", true, [&] {
    io.field("files", it.files);
    io.derived("lines", it.lines());
    io.derived("skipped_lines", it.skipped_lines());
    io.field("first_at", it.first_at);
    io.field("last_at", it.last_at);
    io.field("calls", it.calls);
    io.field("total_ms", it.total_ms);
    io.field("fastest_ms", it.fastest_ms);
    io.field("events", it.events);
    io.field("lock_ms", it.lock_ms);
    io.field("temporary_bytes", it.temporary_bytes);
    io.field("slice_seconds", it.slice_seconds);
    io.field("timeline", it.timeline);
    io.field("errors", it.errors);
    io.field("deadlocks", it.deadlocks);
    io.field("connections", it.connections);
    io.field("vacuums", it.vacuums);
    io.field("notes", it.notes);
    io.optional_field("traced", it.traced);
  });
}

}  // namespace headroom::json
