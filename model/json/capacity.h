#pragma once

#include "model/commands/capacity.h"
#include "model/json/bottleneck.h"
#include "model/json/names.h"
#include "model/json/scorecard.h"

namespace headroom::json {

inline auto names(Tag<RateRun::Purpose>) {
  using enum RateRun::Purpose;
  return std::to_array<Named<RateRun::Purpose>>(
      {{search, "search"}, {confirm, "confirm"}, {curve, "curve"}});
}

void fields(auto& io, Is<RateRun> auto& it) {
  HEADROOM_FIELDS(purpose, rate, delivered, seconds, p50_ms, p99_ms, server_cores);
  io.derived("met", it.met());
  HEADROOM_FIELDS(misses, near_the_line, waited_for);
}

void fields(auto& io, Is<RateLimit> auto& it) {
  HEADROOM_FIELDS(rate, confirmed, low, high, resolution, runs);
}

void fields(auto& io, Is<ScalingLaw> auto& it) { HEADROOM_FIELDS(lambda, sigma, kappa); }

void fields(auto& io, Is<Scaling::Point> auto& it) { HEADROOM_FIELDS(clients, per_second); }

void fields(auto& io, Is<Scaling> auto& it) {
  HEADROOM_FIELDS(source, points, refusal, law, r_squared, typical_error, reach, peak, pool);
}

void fields(auto& io, Is<Footprint::Table> auto& it) {
  HEADROOM_FIELDS(name, rows, table_bytes, index_bytes, follows_jobs);
}

void fields(auto& io, Is<Footprint::Key> auto& it) { HEADROOM_FIELDS(name, left, used); }

void fields(auto& io, Is<Footprint> auto& it) {
  HEADROOM_FIELDS(unit, units, tasks_per_job);
  io.derived("bytes", it.bytes());
  io.derived("table_bytes", it.table_bytes());
  io.derived("index_bytes", it.index_bytes());
  HEADROOM_FIELDS(log_bytes, store_bytes, store_index_bytes, tables, keys);
  HEADROOM_FIELDS(history_share, bytes_in_use, scanned_share);
}

void fields(auto& io, Is<Growth::Size> auto& it) { HEADROOM_FIELDS(days, bytes, index_bytes); }

void fields(auto& io, Is<Growth::Deadline> auto& it) { HEADROOM_FIELDS(what, bytes, days, date); }

void fields(auto& io, Is<Growth::Purge> auto& it) {
  HEADROOM_FIELDS(per_day, of, rows_per_second, measured_per_day);
}

void fields(auto& io, Is<Growth> auto& it) {
  HEADROOM_FIELDS(footprint, units_per_day, yearly_growth, retention_days, sizes, deadlines, purge,
                  assumptions);
}

void fields(auto& io, Is<Sizing> auto& it) {
  HEADROOM_FIELDS(demand, peak_rate, horizon_days, peak_rate_at_horizon, figures);
}

void fields(auto& io, Is<Ageing::Slowing> auto& it) { HEADROOM_FIELDS(sql, small_ms, large_ms); }

void fields(auto& io, Is<Ageing> auto& it) {
  HEADROOM_FIELDS(small_bytes, large_bytes, steady_ms, slowing);
}

void fields(auto& io, Is<Answer> auto& it) {
  HEADROOM_FIELDS(times_today, basis, holds, days, date, runs_out_first, sentences);
}

void fields(auto& io, Is<Capacity> auto& it) {
  io.derived("tasks_per_second", it.tasks_per_second());
  HEADROOM_FIELDS(limit, unit, objective);
  io.optional_field("search", it.search);
  io.optional_field("before", it.before);
  HEADROOM_FIELDS(limit_before);
  io.optional_field("scaling", it.scaling);
  io.optional_field("growth", it.growth);
  io.optional_field("sizing", it.sizing);
  io.optional_field("ageing", it.ageing);
  io.optional_field("answer", it.answer);
  HEADROOM_FIELDS(caveats);
}

}  // namespace headroom::json
