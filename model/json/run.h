#pragma once

#include <array>
#include <tuple>

#include "model/json/account.h"
#include "model/json/catalog.h"
#include "model/json/fidelity.h"
#include "model/json/host_usage.h"
#include "model/json/live.h"
#include "model/json/names.h"
#include "model/json/server_record.h"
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
  HEADROOM_FIELDS(buffers, buffers_read, rows, wal_bytes, temp_bytes, server_ms, io_ms);
}

void fields(auto& io, Is<Batch> auto& it) {
  HEADROOM_FIELDS(size, items, sequences, largest, setting);
}

void fields(auto& io, Is<Operation> auto& it) {
  HEADROOM_FIELDS(name, background, scheduled, ok, failed, skipped);
  io.derived("timeouts", timeouts_in(it.errors));
  HEADROOM_FIELDS(retries, errors, first_error, wasted_ms, latency_ms, service_ms, round_trips,
                  commits, connections_opened, connecting_ms, work, batch, serial, weight);
}

void fields(auto& io, Is<UserWait> auto& it) {
  HEADROOM_FIELDS(name, description, ms, unfinished, objective_ms);
  io.derived("misses_objective", it.misses_objective());
}

void fields(auto& io, Is<Client> auto& it) {
  HEADROOM_FIELDS(connections, pooled, reconnects, open_loop, connect_delay_ms, added_round_trip_ms,
                  statement_timeout_ms, lock_timeout_ms, connect_timeout_ms, retry_limit,
                  retry_backoff_ms);
}

void fields(auto& io, Is<Tick> auto& it) {
  HEADROOM_FIELDS(at_seconds, per_second, p50_ms, p99_ms, errors, backlog);
}

void fields(auto& io, Is<PhaseSpan> auto& it) {
  HEADROOM_FIELDS(name, from_seconds, to_seconds, measured);
}

void fields(auto& io, Is<FaultOutcome> auto& it) {
  HEADROOM_FIELDS(kind, at_seconds, lasted_seconds, errors, recovery_seconds, note);
}

void fields(auto& io, Is<ReplayOutcome> auto& it) {
  HEADROOM_FIELDS(recorded, sent, failed, failures, left_out, notes, invalid);
}

void fields(auto& io, Is<Load> auto& it) {
  HEADROOM_FIELDS(seconds, per_second, lag_ms, generator_cores, generator_limit, pool_wait_ms,
                  mean_busy_connections, peak_busy_connections, tasks_submitted, tasks_validated,
                  tasks_finished, jobs_ended, ran_dry_after, timeline, phases, faults);
  io.optional_field("replay", it.replay);
}

void fields(auto& io, Is<InvariantCheck> auto& it) { HEADROOM_FIELDS(name, violations); }

void fields(auto& io, Is<SizePoint> auto& it) { HEADROOM_FIELDS(rows, ms); }

void fields(auto& io, Is<LoggedCalls> auto& it) { HEADROOM_FIELDS(calls, mean_ms, max_ms); }

void fields(auto& io, Is<Statement> auto& it) {
  HEADROOM_FIELDS(sql, name, operations, nested, calls);
  io.derived("total_ms", it.work.server_ms);
  HEADROOM_FIELDS(work, latency_ms, by_size, errors, failed_ms, shape, plan);
  io.optional_field("longest_ms", it.longest_ms);
  HEADROOM_FIELDS(example, weight, counted, planning_ms);
  io.optional_field("logged", it.logged);
  fields(io, it.entry);
}

void fields(auto& io, Is<UntimedTry> auto& it) {
  HEADROOM_FIELDS(sql, longest_ms, waited_ms, by_size);
}

void fields(auto& io, Is<AddedLatencyRun> auto& it) {
  HEADROOM_FIELDS(added_round_trip_ms, service_ms);
}

void fields(auto& io, Is<DriverCost> auto& it) {
  HEADROOM_FIELDS(library, connect_ms, library_connect_ms, statement_ms, library_statement_ms);
}

void fields(auto& io, Is<Connection> auto& it) {
  HEADROOM_FIELDS(connect_ms, tcp_ms, authentication_ms, first_statement_ms, round_trip_ms,
                  bytes_per_second, flush_ms, driver_cost);
}

void fields(auto& io, Is<Wait> auto& it) { HEADROOM_FIELDS(kind, event, samples, peak); }

void fields(auto& io, Is<Blocking> auto& it) {
  HEADROOM_FIELDS(waiter_sql, holder_sql, holder_idle, lock, samples);
}

void fields(auto& io, Is<OldSnapshot> auto& it) {
  HEADROOM_FIELDS(application, sql, age_ms, transactions_behind, share_of_run);
}

void fields(auto& io, Is<Activity> auto& it) {
  HEADROOM_FIELDS(looks, peak_sessions, waits, blockings, oldest_snapshot, lock_waits);
}

inline auto names(Tag<Dialect>) {
  return std::apply([](auto... all) { return by_name_of(all...); }, kDialects);
}

inline auto names(Tag<StoreFile::Kind>) {
  using enum StoreFile::Kind;
  return std::to_array<Named<StoreFile::Kind>>(
      {{data, "data"}, {log, "log"}, {temporary, "temporary"}});
}

void fields(auto& io, Is<StoreFile> auto& it) {
  HEADROOM_FIELDS(kind, name, volume, bytes, read_ms, write_ms, reads, writes, used_bytes,
                  most_bytes, volume_free_bytes);
}

void fields(auto& io, Is<Server> auto& it) {
  HEADROOM_FIELDS(engine, version, is_private, durable, cores, cache_bytes, max_connections,
                  settings, dialect, driver, work_unit, edition, size_cap_bytes, files, counters);
  io.optional_field("record", it.record);
}

void fields(auto& io, Is<NotChecked> auto& it) { HEADROOM_FIELDS(rule, reason); }

void fields(auto& io, Is<Run> auto& it) {
  HEADROOM_FIELDS(workload, seed, settings, server, client, load, operations, user_waits,
                  statements);
  io.field("patient_tries", it.untimed_tries);
  io.field("distant_runs", it.added_latency_runs);
  HEADROOM_FIELDS(work_trend, vacuum_work);
  fields(io, it.catalog);
  io.optional_field("connection", it.connection);
  HEADROOM_FIELDS(activity);
  io.optional_field("host", it.host);
  io.group("invariants", !it.invariants.empty(), [&] {
    io.derived("violations", it.violations());
    io.field("checks", it.invariants);
  });
  io.field("not_observed", it.not_checked);
  io.optional_field("live", it.live);
  io.optional_field("fidelity", it.fidelity);
}

}  // namespace headroom::json
