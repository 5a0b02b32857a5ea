#pragma once

#include <array>

#include "model/json_bottleneck.h"
#include "model/json_capacity.h"
#include "model/json_digest.h"
#include "model/json_gate.h"
#include "model/json_inspection.h"
#include "model/json_names.h"
#include "model/json_ranks.h"
#include "model/json_run.h"
#include "model/json_scorecard.h"
#include "model/json_side_by_side.h"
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

void fields(auto& io, Is<Pair> auto& it) {
  io.field("before", it.before);
  io.field("after", it.after);
}

void fields(auto& io, Is<Estimate> auto& it) {
  io.field("mean", it.mean);
  io.field("margin", it.margin);
}

void fields(auto& io, Is<Effect> auto& it) {
  io.field("what", it.what);
  io.field("unit", it.unit);
  io.field("before", it.before);
  io.field("after", it.after);
}

void fields(auto& io, Is<Trial> auto& it) {
  io.field("metric", it.metric);
  io.field("unit", it.unit);
  io.field("before", it.before);
  io.field("after", it.after);
  io.derived("gain", it.gain());
  io.field("pairs", it.pairs);
  io.field("baseline", it.baseline);
  io.field("reason", it.reason);
  io.field("effects", it.effects);
  io.field("plan_before", it.plan_before);
  io.field("plan_after", it.plan_after);
  io.field("statement", it.statement);
  io.optional_field("statement_ms", it.statement_ms);
}

void fields(auto& io, Is<Curve::Point> auto& it) {
  io.field("x", it.x);
  io.field("y", it.y);
}

void fields(auto& io, Is<Curve> auto& it) {
  io.field("x_label", it.x_label);
  io.field("y_label", it.y_label);
  io.field("points", it.points);
}

void fields(auto& io, Is<Grid> auto& it) {
  io.field("title", it.title);
  io.field("columns", it.columns);
  io.field("rows", it.rows);
}

void fields(auto& io, Is<Snippet> auto& it) {
  io.field("where", it.where);
  io.field("text", it.text);
}

void fields(auto& io, Is<Blamed> auto& it) {
  io.field("sql", it.sql);
  io.field("relief", it.relief);
}

void fields(auto& io, Is<Finding> auto& it) {
  io.field("rule", it.rule);
  io.field("severity", it.severity);
  io.field("status", it.status);
  io.field("actor", it.actor);
  io.field("subject", it.subject);
  io.field("question", it.question);
  io.field("summary", it.summary);
  io.field("action", it.action);
  io.field("evidence", it.evidence);
  io.field("caveats", it.caveats);
  io.field("apply", it.apply);
  io.field("undo", it.undo);
  io.field("lock", it.lock);
  io.field("in_apply_sql", it.in_apply_sql);
  io.field("in_review_sql", it.in_review_sql);
  io.field("risk", it.risk);
  io.field("risk_query", it.risk_query);
  io.field("left_out_because", it.left_out_because);
  io.flattened("metric", it.trial);
  io.field("curve", it.curve);
  io.field("grids", it.grids);
  io.field("snippets", it.snippets);
  io.field("statements", it.statements);
  io.optional_field("saved_share", it.saved_share);
  io.field("basis", it.basis);
  io.field("caused_by", it.caused_by);
  io.optional_field("file", it.file);
  io.optional_field("line", it.line);
  io.optional_field("waived_because", it.waived_because);
}

void fields(auto& io, Is<Spread> auto& it) {
  io.field("mean", it.mean);
  io.field("p50", it.p50);
  io.field("p95", it.p95);
  io.field("p99", it.p99);
  io.field("max", it.max);
}

void fields(auto& io, Is<TraceSummary> auto& it) {
  io.field("file", it.file);
  io.field("format", it.format);
  io.field("rows", it.rows);
  io.field("step_rows", it.step_rows);
  io.field("jobs", it.jobs);
  io.field("tasks", it.tasks);
  io.field("replayable_jobs", it.replayable_jobs);
  io.field("not_replayable", it.not_replayable);
  io.field("notes", it.notes);
  io.field("outcomes", it.outcomes);
  io.field("row_outcomes", it.row_outcomes);
  io.field("largest_job_rows", it.largest_job_rows);
  io.field("first_submit", it.first_submit);
  io.field("last_submit", it.last_submit);
  io.field("calendar_times", it.calendar_times);
  io.field("jobs_per_second", it.jobs_per_second);
  io.field("gap_variation", it.gap_variation);
  io.field("peak_jobs_in_a_second", it.peak_jobs_in_a_second);
  io.field("peak_jobs_in_a_minute", it.peak_jobs_in_a_minute);
  io.field("arrivals", it.arrivals);
  io.field("tasks_per_job", it.tasks_per_job);
  io.field("processors", it.processors);
  io.field("run_seconds", it.run_seconds);
  io.field("edges", it.edges);
  io.field("depth", it.depth);
}

void fields(auto& io, Is<ThresholdResult> auto& it) {
  io.field("threshold", it.threshold);
  io.field("passed", it.passed);
  io.field("measured", it.measured);
}

void fields(auto& io, Is<Report> auto& it) {
  io.field("command", it.command);
  io.field("version", it.version);
  io.field("started_at", it.started_at);
  io.field("seconds", it.seconds);
  io.field("partial", it.partial);
  io.flattened("outcome", it.account);
  io.optional_field("scheduler", it.scheduler);
  io.flattened("load", it.run);
  io.optional_field("trace", it.trace);
  io.field("findings", it.findings);
  io.optional_field("combined", it.combined);
  io.field("not_checked", it.not_checked);
  io.field("thresholds", it.thresholds);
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
