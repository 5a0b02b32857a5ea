#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/indexes/facts.h"
#include "advisors/live/forms.h"
#include "advisors/logs/forms.h"
#include "advisors/pages/maintenance_plan.h"
#include "advisors/pages/upkeep.h"
#include "advisors/relief.h"
#include "advisors/rules.h"
#include "advisors/usage.h"
#include "base/units.h"
#include "model/limits.h"

// By default autovacuum waits for a fifth of a table to die. A queue's dead rows all lie at its
// head, where every claim steps over them, so a long history makes it wait far too long.
namespace headroom::advisors {
namespace {

constexpr double kLeastDeadRows = 1000;

// An index scan that touches far more pages than the live rows that it met can explain.
bool wades(const Run& run, const PlanNode& scan) {
  constexpr double kPerLoop = 20;
  constexpr double kPerRow = 4;
  if (scan.operation == "Seq Scan") return false;
  const bool index_is_thin = std::ranges::any_of(run.catalog.indexes, [&](const Index& index) {
    return index.name.name == scan.index && is_sparse(index.before);
  });
  return !index_is_thin &&
         scan.buffers > scan.loops * (kPerLoop + kPerRow * (scan.rows + scan.rows_removed));
}

bool has_wading_reader(const Run& run, const Table& table, const Usage& usage) {
  return std::ranges::any_of(usage.statements, [&](const Statement* statement) {
    return std::ranges::any_of(scans_of(run, *statement, table),
                               [&](const PlanNode* scan) { return wades(run, *scan); });
  });
}

// Whether something takes rows from one end of the table, or picks them by their state.
bool is_read_as_queue(const Run& run, const Table& table, const Usage& usage) {
  const auto picks_rows = [](const Access& access) {
    return access.limited || std::ranges::any_of(access.filters, [](const Filter& filter) {
             return !filter.constants.empty() || filter.comparison == Comparison::range ||
                    filter.comparison == Comparison::is_null;
           });
  };
  return std::ranges::any_of(usage.statements, [&](const Statement* statement) {
    return has_access(run, *statement, table, picks_rows);
  });
}

bool dead_rows_hurt(const Run& run, const Table& table, const Usage& usage) {
  if (has_wading_reader(run, table, usage)) return true;
  if (!is_read_as_queue(run, table, usage)) return false;
  const double left_dead = rows_churned(table) - table.activity.heap_only_updates;
  return table.before.dead_rows >= kLeastDeadRows ||
         (left_dead >= kLeastDeadRows && work_drift(run) >= limits::kLeastGain);
}

// A plan, or work that rose during the run, shows what a count of dead rows can only bound.
double buffers_a_vacuum_saves(const Run& run, const Statement& statement, const Table& table) {
  double waded = 0;
  for (const PlanNode* scan : scans_of(run, statement, table)) {
    if (wades(run, *scan)) waded += ratio(scan->buffers, statement.plan->buffers);
  }
  const double drift = std::max(0.0, work_drift(run));
  return std::max(buffers_per_call(statement) * std::max(waded, drift / (1 + drift)),
                  buffers_on_dead_rows(run, statement, table, false));
}

std::vector<std::string> vacuum_evidence(const Run& run, const Table& table, const Usage& usage) {
  std::vector evidence{fmt::format(
      "It held {} live and {} dead rows at the start, and the run updated or deleted {}.",
      format_number(table.before.rows), format_number(table.before.dead_rows),
      format_number(rows_churned(table)))};
  if (!usage.empty()) evidence.push_back(cost_sentence(run, *usage.statements.front()));
  if (work_drift(run) >= limits::kLeastGain) {
    evidence.push_back(fmt::format("Work per operation rose from {} to {} buffers.",
                                   format_number(run.work_trend.front()),
                                   format_number(run.work_trend.back())));
  }
  return evidence;
}

Proposal vacuum_sooner(const Run& run, const Table& table, const Usage& usage) {
  const std::string name = table.name.label();
  const bool is_off = !table.autovacuum.enabled;
  SetAutovacuum setting{.table = table.name};
  std::string action = fmt::format("Turn autovacuum on for {}", name);
  if (is_lax(vacuum_trigger(table), table)) {
    setting.vacuum_after_rows = advised_trigger(table);
    action = fmt::format("Have autovacuum run on {} after {}", name,
                         format_count(advised_trigger(table), "dead row"));
  }
  Change change{setting, Vacuum{table.name}};
  if (is_off) change.emplace_back(Analyze{table.name});
  Proposal proposal{
      .finding =
          {.severity = severity_at(usage.share),
           .subject = {About::table, name},
           .summary =
               is_off ? fmt::format("Autovacuum is turned off for {}, so its dead "
                                    "rows are never cleared.",
                                    name)
                      : fmt::format(
                            "{} has {} dead rows, which slow its readers. Autovacuum starts at {}.",
                            name,
                            format_number(std::max(table.before.dead_rows, table.after.dead_rows)),
                            format_number(vacuum_trigger(table))),
           .evidence = vacuum_evidence(run, table, usage),
           .caveats = {"Autovacuum looks once each autovacuum_naptime, a minute by "
                       "default: shorten that for a queue that outruns it."}},
      .aim = usage.aim(),
      .options = {{.action = action + ", and vacuum it now.", .change = std::move(change)}},
      .load_share = usage.share,
      .summary_if_refuted =
          is_off ? fmt::format("Autovacuum is turned off for {}. That cost little in this run, but "
                               "the table will bloat unless something else vacuums it.",
                               name)
                 : fmt::format("Vacuuming {} sooner does not help under this load.", name)};
  proposal.aim.depends_on_ageing = rows_churned(table) > 0;
  blame(
      usage, [&](const Statement& one) { return buffers_a_vacuum_saves(run, one, table); },
      proposal.finding);
  return proposal;
}

// Vacuum leaves the room in place, and whole scans go on reading it.
std::optional<Proposal> shrink(const Run& run, const Table& table) {
  constexpr double kLeastBytes = 1e6;
  constexpr double kMostlyEmpty = 0.35;  // of what the fill factor allows
  const auto filled = [&](const TableSize& size) {
    const double live = (1 - size.free_share.value_or(0)) *
                        (size.dead_rows > 0 ? ratio(size.rows, size.rows + size.dead_rows) : 1);
    return live * 100 / table.fill_factor;
  };
  const auto is_hollow = [&](const TableSize& size) {
    return size.bytes >= kLeastBytes && filled(size) < kMostlyEmpty;
  };
  if (!is_hollow(table.before) || !is_hollow(table.after)) return std::nullopt;
  const Usage scanners = usage_where(
      run, [&](const Statement& statement) { return scans_whole(run, statement, table); });
  if (scanners.empty()) return std::nullopt;
  const std::string name = table.name.label();
  Proposal proposal{
      .finding = {.severity = severity_at(scanners.share),
                  .subject = {About::table, name + " (size)"},
                  .summary = fmt::format("{} is mostly empty space, which a vacuum does not give "
                                         "back and every whole scan reads.",
                                         name),
                  .evidence = {fmt::format("It takes {} for {} rows.",
                                           format_bytes(table.before.bytes),
                                           format_number(table.before.rows)),
                               cost_sentence(run, *scanners.statements.front())},
                  .caveats = {"A rewrite blocks the table; pg_repack does it online."}},
      .aim = scanners.aim(),
      .options = {{.action = fmt::format("Rewrite {} once.", name),
                   .change = {RewriteTable{table.name}}}},
      .load_share = scanners.share};
  proposal.aim.depends_on_ageing = rows_written(table) > 0;
  const double empty_pages = (1 - filled(table.after)) * indexes::pages_of(table);
  blame(
      scanners, [&](const Statement&) { return empty_pages; }, proposal.finding);
  return proposal;
}

bool is_neglected(const Run& run, const Table& table, const Usage& usage) {
  if (table.autovacuum.enabled) {
    return is_lax(vacuum_trigger(table), table) && dead_rows_hurt(run, table, usage);
  }
  return rows_churned(table) > 0 || table.before.dead_rows >= kLeastDeadRows ||
         has_wading_reader(run, table, usage);
}

Advice autovacuum(const Run& run) {
  Advice advice;
  if (vacuum_is_held_back(run)) {
    advice.not_checked.push_back(
        {.reason = "An old snapshot holds vacuum back, so its settings cannot be judged."});
  } else {
    for (const Table& table : run.catalog.tables) {
      const Usage usage = usage_of(run, table);
      if (is_neglected(run, table, usage)) {
        advice.proposals.push_back(vacuum_sooner(run, table, usage));
      }
      if (auto rewrite = shrink(run, table)) advice.proposals.push_back(std::move(*rewrite));
    }
  }
  advice.proposals.push_back({.finding = maintenance_plan(run)});
  return advice;
}

}  // namespace

const Rule kAutovacuum{
    .id = "autovacuum",
    .needs = {Evidence::catalog, Evidence::statements, Evidence::writes, Evidence::table_pages},
    .exemption = [](const Traits& engine) -> std::string_view {
      return engine.vacuum ? "" : "reuses the space of deleted rows without a vacuum";
    },
    .in_run = autovacuum,
    .also_in_watch = live::wraparound,
    .in_log = logs::autovacuum,
    .log_order = 10,
    .ruled_out = "Dead rows do not slow any statement.",
    .causes = {{{&kStaleStatistics, &kFillFactor}, Cause::Test::same_statement}},
    .may_explain_cost = true,
    .wastes_reads = true,
    .predicts_relief = true};

}  // namespace headroom::advisors
