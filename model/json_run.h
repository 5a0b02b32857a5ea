#pragma once

#include <array>

#include "model/json_account.h"
#include "model/json_catalog.h"
#include "model/json_host_usage.h"
#include "model/json_live.h"
#include "model/json_names.h"
#include "model/json_server_record.h"
#include "model/run.h"

// The stored fields of a run.
namespace headroom::json {

class Reader;
class Writer;

// A histogram's figures are for scripts. Reading needs only its bins, sum and maximum.
void fields(Writer& io, const Histogram& it);
void fields(Reader& io, Histogram& it);

inline auto names(Tag<FailureKind>) {
  using enum FailureKind;
  return by_name_of(timeout, lock_timeout, connect_timeout, deadlock, serialization,
                    lost_connection, unknown_commit, other);
}

inline auto names(Tag<WaitKind>) {
  using enum WaitKind;
  return std::to_array<Named<WaitKind>>({{processor, "processor"},
                                         {lock, "lock"},
                                         {data_io, "data_io"},
                                         {log_flush, "log_flush"},
                                         {replica, "replica"},
                                         {latch, "latch"},
                                         {client, "client"},
                                         {sleep, "sleep"},
                                         {other, "other"}});
}

void fields(auto& io, Is<Work> auto& it) {
  io.field("buffers", it.buffers);
  io.field("buffers_read", it.buffers_read);
  io.field("rows", it.rows);
  io.field("wal_bytes", it.wal_bytes);
  io.field("temp_bytes", it.temp_bytes);
  io.field("server_ms", it.server_ms);
  io.field("io_ms", it.io_ms);
}

void fields(auto& io, Is<Batch> auto& it) {
  io.field("size", it.size);
  io.field("items", it.items);
  io.field("sequences", it.sequences);
  io.field("largest", it.largest);
  io.field("setting", it.setting);
}

void fields(auto& io, Is<Operation> auto& it) {
  io.field("name", it.name);
  io.field("background", it.background);
  io.field("scheduled", it.scheduled);
  io.field("ok", it.ok);
  io.field("failed", it.failed);
  io.field("skipped", it.skipped);
  io.derived("timeouts", timeouts_in(it.errors));
  io.field("retries", it.retries);
  io.field("errors", it.errors);
  io.field("first_error", it.first_error);
  io.field("wasted_ms", it.wasted_ms);
  io.field("latency_ms", it.latency_ms);
  io.field("service_ms", it.service_ms);
  io.field("round_trips", it.round_trips);
  io.field("commits", it.commits);
  io.field("connections_opened", it.connections_opened);
  io.field("connecting_ms", it.connecting_ms);
  io.field("work", it.work);
  io.field("batch", it.batch);
  io.field("serial", it.serial);
  io.field("weight", it.weight);
}

void fields(auto& io, Is<UserWait> auto& it) {
  io.field("name", it.name);
  io.field("description", it.description);
  io.field("ms", it.ms);
  io.field("unfinished", it.unfinished);
  io.field("objective_ms", it.objective_ms);
  io.derived("misses_objective", it.misses_objective());
}

void fields(auto& io, Is<Client> auto& it) {
  io.field("connections", it.connections);
  io.field("pooled", it.pooled);
  io.field("reconnects", it.reconnects);
  io.field("open_loop", it.open_loop);
  io.field("connect_delay_ms", it.connect_delay_ms);
  io.field("added_round_trip_ms", it.added_round_trip_ms);
  io.field("statement_timeout_ms", it.statement_timeout_ms);
  io.field("lock_timeout_ms", it.lock_timeout_ms);
  io.field("connect_timeout_ms", it.connect_timeout_ms);
  io.field("retry_limit", it.retry_limit);
  io.field("retry_backoff_ms", it.retry_backoff_ms);
}

void fields(auto& io, Is<Tick> auto& it) {
  io.field("at_seconds", it.at_seconds);
  io.field("per_second", it.per_second);
  io.field("p50_ms", it.p50_ms);
  io.field("p99_ms", it.p99_ms);
  io.field("errors", it.errors);
  io.field("backlog", it.backlog);
  io.field("queued_tasks", it.queued_tasks);
}

void fields(auto& io, Is<PhaseSpan> auto& it) {
  io.field("name", it.name);
  io.field("from_seconds", it.from_seconds);
  io.field("to_seconds", it.to_seconds);
  io.field("measured", it.measured);
}

void fields(auto& io, Is<FaultOutcome> auto& it) {
  io.field("kind", it.kind);
  io.field("at_seconds", it.at_seconds);
  io.field("lasted_seconds", it.lasted_seconds);
  io.field("errors", it.errors);
  io.field("recovery_seconds", it.recovery_seconds);
  io.field("note", it.note);
}

void fields(auto& io, Is<ReplayOutcome> auto& it) {
  io.field("recorded", it.recorded);
  io.field("sent", it.sent);
  io.field("failed", it.failed);
  io.field("failures", it.failures);
  io.field("left_out", it.left_out);
  io.field("notes", it.notes);
  io.field("invalid", it.invalid);
}

void fields(auto& io, Is<Load> auto& it) {
  io.field("seconds", it.seconds);
  io.field("per_second", it.per_second);
  io.field("lag_ms", it.lag_ms);
  io.field("generator_cores", it.generator_cores);
  io.field("generator_limit", it.generator_limit);
  io.field("pool_wait_ms", it.pool_wait_ms);
  io.field("mean_busy_connections", it.mean_busy_connections);
  io.field("peak_busy_connections", it.peak_busy_connections);
  io.field("tasks_submitted", it.tasks_submitted);
  io.field("tasks_validated", it.tasks_validated);
  io.field("tasks_finished", it.tasks_finished);
  io.field("jobs_ended", it.jobs_ended);
  io.field("ran_dry_after", it.ran_dry_after);
  io.field("timeline", it.timeline);
  io.field("phases", it.phases);
  io.field("faults", it.faults);
  io.optional_field("replay", it.replay);
}

void fields(auto& io, Is<InvariantCheck> auto& it) {
  io.field("name", it.name);
  io.field("violations", it.violations);
}

void fields(auto& io, Is<SizePoint> auto& it) {
  io.field("rows", it.rows);
  io.field("ms", it.ms);
}

void fields(auto& io, Is<LoggedCalls> auto& it) {
  io.field("calls", it.calls);
  io.field("mean_ms", it.mean_ms);
  io.field("max_ms", it.max_ms);
}

void fields(auto& io, Is<Statement> auto& it) {
  io.field("sql", it.sql);
  io.field("name", it.name);
  io.field("operations", it.operations);
  io.field("nested", it.nested);
  io.field("calls", it.calls);
  io.derived("total_ms", it.work.server_ms);
  io.field("work", it.work);
  io.field("latency_ms", it.latency_ms);
  io.field("by_size", it.by_size);
  io.field("errors", it.errors);
  io.field("failed_ms", it.failed_ms);
  io.field("shape", it.shape);
  io.field("plan", it.plan);
  io.optional_field("longest_ms", it.longest_ms);
  io.field("example", it.example);
  io.field("weight", it.weight);
  io.field("counted", it.counted);
  io.field("planning_ms", it.planning_ms);
  io.optional_field("logged", it.logged);
  fields(io, it.entry);
}

void fields(auto& io, Is<PatientTry> auto& it) {
  io.field("sql", it.sql);
  io.field("longest_ms", it.longest_ms);
  io.field("waited_ms", it.waited_ms);
  io.field("by_size", it.by_size);
}

void fields(auto& io, Is<DistantRun> auto& it) {
  io.field("added_round_trip_ms", it.added_round_trip_ms);
  io.field("service_ms", it.service_ms);
}

void fields(auto& io, Is<DriverCost> auto& it) {
  io.field("library", it.library);
  io.field("connect_ms", it.connect_ms);
  io.field("library_connect_ms", it.library_connect_ms);
  io.field("statement_ms", it.statement_ms);
  io.field("library_statement_ms", it.library_statement_ms);
}

void fields(auto& io, Is<Connection> auto& it) {
  io.field("connect_ms", it.connect_ms);
  io.field("tcp_ms", it.tcp_ms);
  io.field("authentication_ms", it.authentication_ms);
  io.field("first_statement_ms", it.first_statement_ms);
  io.field("round_trip_ms", it.round_trip_ms);
  io.field("bytes_per_second", it.bytes_per_second);
  io.field("flush_ms", it.flush_ms);
  io.field("driver_cost", it.driver_cost);
}

void fields(auto& io, Is<Wait> auto& it) {
  io.field("kind", it.kind);
  io.field("event", it.event);
  io.field("samples", it.samples);
  io.field("peak", it.peak);
}

void fields(auto& io, Is<Blocking> auto& it) {
  io.field("waiter_sql", it.waiter_sql);
  io.field("holder_sql", it.holder_sql);
  io.field("holder_idle", it.holder_idle);
  io.field("lock", it.lock);
  io.field("samples", it.samples);
}

void fields(auto& io, Is<OldSnapshot> auto& it) {
  io.field("application", it.application);
  io.field("sql", it.sql);
  io.field("age_ms", it.age_ms);
  io.field("transactions_behind", it.transactions_behind);
  io.field("share_of_run", it.share_of_run);
}

void fields(auto& io, Is<Activity> auto& it) {
  io.field("looks", it.looks);
  io.field("peak_sessions", it.peak_sessions);
  io.field("waits", it.waits);
  io.field("blockings", it.blockings);
  io.field("oldest_snapshot", it.oldest_snapshot);
  io.field("lock_waits", it.lock_waits);
}

inline auto names(Tag<Dialect>) {
  using enum Dialect;
  return by_name_of(postgres, mariadb, sqlite, sqlserver);
}

inline auto names(Tag<StoreFile::Kind>) {
  using enum StoreFile::Kind;
  return std::to_array<Named<StoreFile::Kind>>(
      {{data, "data"}, {log, "log"}, {temporary, "temporary"}});
}

void fields(auto& io, Is<StoreFile> auto& it) {
  io.field("kind", it.kind);
  io.field("name", it.name);
  io.field("volume", it.volume);
  io.field("bytes", it.bytes);
  io.field("read_ms", it.read_ms);
  io.field("write_ms", it.write_ms);
  io.field("reads", it.reads);
  io.field("writes", it.writes);
  io.field("used_bytes", it.used_bytes);
  io.field("most_bytes", it.most_bytes);
  io.field("volume_free_bytes", it.volume_free_bytes);
}

void fields(auto& io, Is<Server> auto& it) {
  io.field("engine", it.engine);
  io.field("version", it.version);
  io.field("is_private", it.is_private);
  io.field("durable", it.durable);
  io.field("cores", it.cores);
  io.field("cache_bytes", it.cache_bytes);
  io.field("max_connections", it.max_connections);
  io.field("settings", it.settings);
  io.field("dialect", it.dialect);
  io.field("driver", it.driver);
  io.field("work_unit", it.work_unit);
  io.field("edition", it.edition);
  io.field("size_cap_bytes", it.size_cap_bytes);
  io.field("files", it.files);
  io.field("counters", it.counters);
  io.optional_field("record", it.record);
}

void fields(auto& io, Is<NotChecked> auto& it) {
  io.field("rule", it.rule);
  io.field("reason", it.reason);
}

void fields(auto& io, Is<Run> auto& it) {
  io.field("workload", it.workload);
  io.field("seed", it.seed);
  io.field("settings", it.settings);
  io.field("server", it.server);
  io.field("client", it.client);
  io.field("load", it.load);
  io.field("operations", it.operations);
  io.field("user_waits", it.user_waits);
  io.field("statements", it.statements);
  io.field("patient_tries", it.patient_tries);
  io.field("distant_runs", it.distant_runs);
  io.field("work_trend", it.work_trend);
  io.field("vacuum_work", it.vacuum_work);
  fields(io, it.catalog);
  io.optional_field("connection", it.connection);
  io.field("activity", it.activity);
  io.optional_field("host", it.host);
  io.group("invariants", !it.invariants.empty(), [&] {
    io.derived("violations", it.violations());
    io.field("checks", it.invariants);
  });
  io.field("not_observed", it.not_checked);
  io.optional_field("live", it.live);
}

}  // namespace headroom::json
