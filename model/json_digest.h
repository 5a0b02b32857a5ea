#pragma once

#include "model/digest.h"
#include "model/json_account.h"
#include "model/json_names.h"
#include "model/json_run.h"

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
  io.field("name", it.name);
  io.field("format", it.format);
  io.field("dialect", it.dialect);
  io.field("wrapper", it.wrapper);
  io.field("prefix", it.prefix);
  io.field("lines", it.lines);
  io.field("skipped_lines", it.skipped_lines);
  io.field("entries", it.entries);
  io.field("is_newest_first", it.is_newest_first);
  io.field("damage", it.damage);
  io.field("first_at", it.first_at);
  io.field("last_at", it.last_at);
}

void fields(auto& io, Is<LoggedStatement> auto& it) {
  io.field("sql", it.sql);
  io.field("calls", it.calls);
  io.field("timed_calls", it.timed_calls);
  io.field("total_ms", it.total_ms);
  io.derived("mean_ms", it.mean_ms());
  io.field("p50_ms", it.p50_ms);
  io.field("p95_ms", it.p95_ms);
  io.field("p99_ms", it.p99_ms);
  io.field("max_ms", it.max_ms);
  io.optional_field("planning_ms", it.planning_ms);
  io.optional_field("lock_ms", it.lock_ms);
  io.optional_field("temporary_bytes", it.temporary_bytes);
  io.optional_field("rows", it.rows);
  io.optional_field("rows_examined", it.rows_examined);
  io.field("events", it.events);
  io.field("most_failures_in_a_row", it.most_failures_in_a_row);
  io.optional_field("last_failure_at", it.last_failure_at);
  io.optional_field("timed_out_after_ms", it.timed_out_after_ms);
  io.optional_field("blocked_by", it.blocked_by);
  io.optional_field("plan", it.plan);
  io.optional_field("example", it.example);
  fields(io, it.entry);
}

void fields(auto& io, Is<LogSlice> auto& it) {
  io.field("at", it.at);
  io.field("statements", it.statements);
  io.field("total_ms", it.total_ms);
  io.field("max_ms", it.max_ms);
  io.field("events", it.events);
}

void fields(auto& io, Is<LoggedError> auto& it) {
  io.field("message", it.message);
  io.field("count", it.count);
  io.field("sql", it.sql);
  io.field("kind", it.kind);
  io.field("first_at", it.first_at);
  io.field("last_at", it.last_at);
}

void fields(auto& io, Is<LoggedDeadlock> auto& it) {
  io.field("statements", it.statements);
  io.field("table", it.table);
  io.field("count", it.count);
}

void fields(auto& io, Is<LoggedConnections> auto& it) {
  io.field("by_client", it.by_client);
  io.field("peak_in_a_second", it.peak_in_a_second);
  io.field("seconds_with_any", it.seconds_with_any);
  io.field("ended", it.ended);
  io.field("median_session_ms", it.median_session_ms);
}

void fields(auto& io, Is<LoggedVacuums> auto& it) {
  io.field("table", it.table);
  io.field("events", it.events);
  io.field("total_ms", it.total_ms);
  io.field("longest_ms", it.longest_ms);
  io.field("rows_removed", it.rows_removed);
  io.field("rows_left", it.rows_left);
  io.field("dead_rows_left", it.dead_rows_left);
}

// Flattened into the report, so that its statements stand where those of a run do.
void fields(auto& io, Is<Digest> auto& it) {
  io.field("statements", it.statements);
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
  });
}

}  // namespace headroom::json
