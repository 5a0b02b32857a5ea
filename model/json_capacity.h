#pragma once

#include "model/capacity.h"
#include "model/json_bottleneck.h"
#include "model/json_names.h"
#include "model/json_scorecard.h"

namespace headroom::json {

inline auto names(Tag<RateRun::Purpose>) {
  using enum RateRun::Purpose;
  return std::to_array<Named<RateRun::Purpose>>(
      {{search, "search"}, {confirm, "confirm"}, {curve, "curve"}});
}

void fields(auto& io, Is<RateRun> auto& it) {
  io.field("purpose", it.purpose);
  io.field("rate", it.rate);
  io.field("delivered", it.delivered);
  io.field("seconds", it.seconds);
  io.field("p50_ms", it.p50_ms);
  io.field("p99_ms", it.p99_ms);
  io.field("server_cores", it.server_cores);
  io.derived("met", it.met());
  io.field("misses", it.misses);
  io.field("near_the_line", it.near_the_line);
  io.field("waited_for", it.waited_for);
}

void fields(auto& io, Is<RateLimit> auto& it) {
  io.field("rate", it.rate);
  io.field("confirmed", it.confirmed);
  io.field("low", it.low);
  io.field("high", it.high);
  io.field("resolution", it.resolution);
  io.field("runs", it.runs);
}

void fields(auto& io, Is<ScalingLaw> auto& it) {
  io.field("lambda", it.lambda);
  io.field("sigma", it.sigma);
  io.field("kappa", it.kappa);
}

void fields(auto& io, Is<Scaling::Point> auto& it) {
  io.field("clients", it.clients);
  io.field("per_second", it.per_second);
}

void fields(auto& io, Is<Scaling> auto& it) {
  io.field("source", it.source);
  io.field("points", it.points);
  io.field("refusal", it.refusal);
  io.field("law", it.law);
  io.field("r_squared", it.r_squared);
  io.field("typical_error", it.typical_error);
  io.field("reach", it.reach);
  io.field("peak", it.peak);
  io.field("pool", it.pool);
}

void fields(auto& io, Is<Footprint::Table> auto& it) {
  io.field("name", it.name);
  io.field("rows", it.rows);
  io.field("table_bytes", it.table_bytes);
  io.field("index_bytes", it.index_bytes);
  io.field("follows_jobs", it.follows_jobs);
}

void fields(auto& io, Is<Footprint::Key> auto& it) {
  io.field("name", it.name);
  io.field("left", it.left);
  io.field("used", it.used);
}

void fields(auto& io, Is<Footprint> auto& it) {
  io.field("unit", it.unit);
  io.field("units", it.units);
  io.field("tasks_per_job", it.tasks_per_job);
  io.derived("bytes", it.bytes());
  io.derived("table_bytes", it.table_bytes());
  io.derived("index_bytes", it.index_bytes());
  io.field("log_bytes", it.log_bytes);
  io.field("store_bytes", it.store_bytes);
  io.field("store_index_bytes", it.store_index_bytes);
  io.field("tables", it.tables);
  io.field("keys", it.keys);
}

void fields(auto& io, Is<Growth::Size> auto& it) {
  io.field("days", it.days);
  io.field("bytes", it.bytes);
  io.field("index_bytes", it.index_bytes);
}

void fields(auto& io, Is<Growth::Deadline> auto& it) {
  io.field("what", it.what);
  io.field("bytes", it.bytes);
  io.field("days", it.days);
  io.field("date", it.date);
}

void fields(auto& io, Is<Growth::Purge> auto& it) {
  io.field("per_day", it.per_day);
  io.field("of", it.of);
  io.field("rows_per_second", it.rows_per_second);
  io.field("measured_per_day", it.measured_per_day);
}

void fields(auto& io, Is<Growth> auto& it) {
  io.field("footprint", it.footprint);
  io.field("units_per_day", it.units_per_day);
  io.field("yearly_growth", it.yearly_growth);
  io.field("retention_days", it.retention_days);
  io.field("sizes", it.sizes);
  io.field("deadlines", it.deadlines);
  io.field("purge", it.purge);
  io.field("assumptions", it.assumptions);
}

void fields(auto& io, Is<Sizing> auto& it) {
  io.field("demand", it.demand);
  io.field("peak_rate", it.peak_rate);
  io.field("horizon_days", it.horizon_days);
  io.field("peak_rate_at_horizon", it.peak_rate_at_horizon);
  io.field("figures", it.figures);
}

void fields(auto& io, Is<Capacity> auto& it) {
  io.derived("tasks_per_second", it.tasks_per_second());
  io.field("limit", it.limit);
  io.field("unit", it.unit);
  io.field("objective", it.objective);
  io.optional_field("search", it.search);
  io.optional_field("before", it.before);
  io.field("limit_before", it.limit_before);
  io.optional_field("scaling", it.scaling);
  io.optional_field("growth", it.growth);
  io.optional_field("sizing", it.sizing);
  io.field("caveats", it.caveats);
}

}  // namespace headroom::json
