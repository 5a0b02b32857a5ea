#include "tests/advisors/runs.h"

#include <algorithm>

#include "base/text.h"

namespace headroom::advisors::samples {
namespace {

Table item_table() {
  return {.name = kItem,
          .columns = {{.name = "id", .type = "bigint", .nullable = false},
                      {.name = "seen_at", .type = "timestamp with time zone", .nullable = false},
                      {.name = "state", .type = "text", .nullable = false},
                      {.name = "result", .type = "jsonb", .null_share = 0.001}},
          .autovacuum = {true, 50, 0.2, 50, 0.1},
          .rows_changed_since_analyze = 0,
          .before = {.bytes = 2e7, .rows = 1e5, .free_share = 0.02},
          .after = {.bytes = 2e7, .rows = 1e5, .free_share = 0.02},
          .activity = {.index_scans = 1000, .updates = 1000, .heap_only_updates = 1000}};
}

}  // namespace

Histogram times(std::uint64_t count, double ms) {
  return {{{ms, count}}, static_cast<double>(count) * ms, ms};
}

Index index_on(const std::string& name, const std::string& column) {
  return {.name = {"public", name},
          .table = kItem,
          .keys = {{.column = column}},
          .columns = {column},
          .before = {.bytes = 3e6, .density = 0.9},
          .after = {.bytes = 3e6, .density = 0.9},
          .scans = 1000};
}

UserWait user_wait(double ms, double objective_ms) {
  return {.name = "turn-around", .ms = times(20, ms), .objective_ms = objective_ms};
}

void set_waits(Observed& run, WaitKind kind, std::uint64_t samples, std::uint64_t on_processor) {
  run.activity.waits = {{kind, "event", samples}, {WaitKind::processor, "CPU", on_processor}};
}

Observed healthy_run() {
  Observed run;
  run.server = {.engine = "PostgreSQL", .cores = 2, .cache_bytes = 128e6, .max_connections = 100};
  run.client.connections = 4;
  run.load.seconds = 10;
  run.connection = {
      .connect_ms = 8, .first_statement_ms = 1, .round_trip_ms = 0.1, .flush_ms = 0.5};
  run.activity = {.looks = 100, .waits = {{WaitKind::processor, "CPU", 100}}};
  run.work_trend = {6, 6, 6, 6};
  run.operations = {{.name = "work",
                     .scheduled = 1000,
                     .ok = 1000,
                     .latency_ms = times(1000, 2),
                     .service_ms = times(1000, 2),
                     .round_trips = 3000,
                     .commits = 1000}};
  const Access update{.table = kItem,
                      .filters = {{.column = "id"}},
                      .write = Write::update,
                      .columns_written = {"seen_at"}};
  run.statements = {{.sql = "UPDATE item SET seen_at = $1 WHERE id = $2",
                     .operations = {"work"},
                     .calls = 1000,
                     .work = {.buffers = 6000, .rows = 1000},
                     .latency_ms = times(1000, 1),
                     .shape = Shape{{update}}}};
  run.catalog.tables = {item_table()};
  run.catalog.indexes = {index_on("item_pkey", "id")};
  run.catalog.indexes[0].unique = run.catalog.indexes[0].required = true;
  return run;
}

Observed queue_run() {
  Observed run = healthy_run();
  Statement& claim = run.statements[0];
  claim.sql = "UPDATE item SET state = $1 WHERE id = (SELECT id FROM item LIMIT $2 FOR UPDATE)";
  claim.shape->accesses[0].columns_written = {"state"};
  claim.shape->accesses.push_back({.table = kItem,
                                   .filters = {{.column = "state", .constants = {"'ready'"}}},
                                   .order = {{.column = "id"}},
                                   .limited = true,
                                   .locks_rows = true});
  claim.plan = {.operation = "Index Scan",
                .table = kItem,
                .index = "item_state",
                .estimated_rows = 500,
                .rows = 1,
                .loops = 1,
                .buffers = 4};
  run.catalog.indexes.push_back(index_on("item_state", "state"));
  run.catalog.tables[0].activity.heap_only_updates = 0;
  return run;
}

Observed timed_out_run() {
  Observed run = healthy_run();
  run.client.statement_timeout_ms = 1000;
  const FailureCounts errors{{FailureKind::timeout, 9}};
  run.operations = {
      {.name = "work", .scheduled = 9, .failed = 9, .errors = errors, .wasted_ms = 9000}};
  run.statements = {{.sql = "DELETE FROM item WHERE seen_at < $1",
                     .operations = {"work"},
                     .errors = errors,
                     .failed_ms = times(9, 1003),
                     .shape = Shape{{{.table = kItem, .write = Write::remove}}}}};
  run.untimed_tries = {{.sql = run.statements[0].sql,
                        .longest_ms = 4000,
                        .waited_ms = 10'000,
                        .by_size = {{200'000, 4000}}}};
  return run;
}

Severity worst(const Advice& advice) {
  Severity severity = Severity::note;
  for (const Proposal& proposal : advice.proposals) {
    severity = std::min(severity, proposal.finding.severity);
  }
  return severity;
}

std::string text_of(const Advice& advice) {
  std::vector<std::string> lines;
  for (const Proposal& proposal : advice.proposals) {
    const Finding& finding = proposal.finding;
    lines.insert(lines.end(), {finding.summary, finding.action, joined(finding.evidence, "\n"),
                               joined(finding.caveats, "\n")});
    for (const Option& option : proposal.options) lines.push_back(option.action);
    for (const Snippet& snippet : finding.snippets) lines.push_back(snippet.text);
    for (const Grid& grid : finding.grids) {
      for (const auto& row : grid.rows) lines.push_back(joined(row, " | "));
    }
  }
  return joined(lines, "\n");
}

std::vector<Change> changes_of(const Advice& advice) {
  std::vector<Change> changes;
  for (const Option& option : advice.proposals.at(0).options) changes.push_back(option.change);
  return changes;
}

}  // namespace headroom::advisors::samples
