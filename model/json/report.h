#pragma once

#include <array>

#include "model/json/bottleneck.h"
#include "model/json/capacity.h"
#include "model/json/digest.h"
#include "model/json/gate.h"
#include "model/json/inspection.h"
#include "model/json/names.h"
#include "model/json/ranks.h"
#include "model/json/run.h"
#include "model/json/scorecard.h"
#include "model/json/side_by_side.h"
#include "model/report.h"

// The stored fields of a report. Those of its run, and of a finding's trial, are not nested.
namespace headroom::json {

inline auto names(Tag<Severity>) {
  using enum Severity;
  return by_name_of(critical, warning, note);
}

inline auto names(Tag<Status>) {
  using enum Status;
  return by_name_of(verified, predicted, refuted, inconclusive);
}

inline auto names(Tag<Actor>) {
  using enum Actor;
  return by_name_of(dba, configuration, authors);
}

inline auto names(Tag<Effect::Unit>) {
  using enum Effect::Unit;
  return std::to_array<Named<Effect::Unit>>({{count, "count"}, {bytes, "bytes"}, {ms, "ms"}});
}

void fields(auto& io, Is<Pair> auto& it) { HEADROOM_FIELDS(before, after); }

void fields(auto& io, Is<Estimate> auto& it) { HEADROOM_FIELDS(mean, margin); }

void fields(auto& io, Is<Effect> auto& it) { HEADROOM_FIELDS(what, unit, before, after); }

void fields(auto& io, Is<Trial> auto& it) {
  HEADROOM_FIELDS(metric, unit, before, after);
  io.derived("gain", it.gain());
  HEADROOM_FIELDS(pairs, baseline, reason, effects, plan_before, plan_after, statement);
  io.optional_field("statement_ms", it.statement_ms);
}

void fields(auto& io, Is<Curve::Point> auto& it) { HEADROOM_FIELDS(x, y); }

void fields(auto& io, Is<Curve> auto& it) { HEADROOM_FIELDS(x_label, y_label, points); }

void fields(auto& io, Is<Grid> auto& it) { HEADROOM_FIELDS(title, columns, rows); }

inline auto names(Tag<About>) {
  using enum About;
  return std::to_array<Named<About>>({{unknown, "unknown"},
                                      {table, "table"},
                                      {column, "column"},
                                      {index, "index"},
                                      {new_index, "new_index"},
                                      {statement, "statement"},
                                      {operation, "operation"},
                                      {session, "session"},
                                      {setting, "setting"},
                                      {connecting, "connecting"},
                                      {connection_limit, "connection_limit"},
                                      {load, "load"},
                                      {migration, "migration"},
                                      {server, "server"}});
}

void fields(auto& io, Is<Snippet> auto& it) { HEADROOM_FIELDS(where, text); }

void fields(auto& io, Is<Blamed> auto& it) { HEADROOM_FIELDS(sql, relief); }

void fields(auto& io, Is<Finding> auto& it) {
  HEADROOM_FIELDS(rule, severity, status, actor);
  io.field("subject", it.subject.name);
  io.field("subject_kind", it.subject.kind);
  io.field("subject_table", it.subject.table);
  HEADROOM_FIELDS(question, summary, action, evidence, caveats, apply, undo, lock, in_apply_sql,
                  in_review_sql, risk, risk_query, left_out_because, in_rewrites);
  io.flattened("metric", it.trial);
  HEADROOM_FIELDS(curve, grids, snippets, statements);
  io.optional_field("saved_share", it.saved_share);
  HEADROOM_FIELDS(basis, caused_by);
  io.optional_field("file", it.file);
  io.optional_field("line", it.line);
  io.optional_field("waived_because", it.waived_because);
}

void fields(auto& io, Is<Spread> auto& it) { HEADROOM_FIELDS(mean, p50, p95, p99, max); }

void fields(auto& io, Is<TraceSummary> auto& it) {
  HEADROOM_FIELDS(file, format, rows, step_rows, jobs, tasks, replayable_jobs, not_replayable,
                  notes, outcomes, row_outcomes, largest_job_rows, first_submit, last_submit,
                  calendar_times, jobs_per_second, gap_variation, peak_jobs_in_a_second,
                  peak_jobs_in_a_minute, arrivals, tasks_per_job, processors, run_seconds, edges,
                  depth);
}

void fields(auto& io, Is<ThresholdResult> auto& it) {
  HEADROOM_FIELDS(threshold, passed, measured);
}

void fields(auto& io, Is<Report> auto& it) {
  HEADROOM_FIELDS(command, version, started_at, seconds, partial);
  io.flattened("outcome", it.account);
  io.optional_field("scheduler", it.scheduler);
  io.flattened("load", it.run);
  io.optional_field("trace", it.trace);
  HEADROOM_FIELDS(findings);
  io.optional_field("combined", it.combined);
  HEADROOM_FIELDS(not_checked, thresholds);
  io.optional_field("gate", it.gate);
  io.optional_field("inspection", it.inspection);
  io.flattened("digest", it.digest);
  io.optional_field("bottleneck", it.bottleneck);
  io.optional_field("capacity", it.capacity);
  io.optional_field("scorecard", it.scorecard);
  io.optional_field("ranks", it.ranks);
  io.optional_field("side_by_side", it.side_by_side);
}

}  // namespace headroom::json
