#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/logs/forms.h"
#include "advisors/mariadb/forms.h"
#include "advisors/pages/upkeep.h"
#include "advisors/relief.h"
#include "advisors/rules.h"
#include "advisors/sqlite/forms.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"

// No vacuum may remove a row that some open transaction can still see.
namespace headroom::advisors {
namespace {

constexpr double kLeastHeldRows = 100;

std::vector<const Table*> pinned_tables(const Run& run) {
  std::vector<const Table*> tables;
  for (const Table& table : run.catalog.tables) {
    if (std::max(table.after.dead_rows, rows_churned(table)) >= kLeastHeldRows) {
      tables.push_back(&table);
    }
  }
  return tables;
}

std::vector<Snippet> snippets() {
  return {{"psql, to find the holder (end it with pg_terminate_backend)",
           "SELECT pid, usename, application_name, state, now() - xact_start AS open_for\n"
           "  FROM pg_stat_activity WHERE backend_xmin IS NOT NULL OR backend_xid IS NOT NULL\n"
           " ORDER BY greatest(age(backend_xmin), age(backend_xid)) DESC LIMIT 5;"},
          {"psql, logged in as the holder's role, to bound it from now on",
           "ALTER ROLE CURRENT_USER SET idle_in_transaction_session_timeout = '1min';\n"
           "ALTER ROLE CURRENT_USER SET statement_timeout = '5min';"}};
}

Advice old_snapshot(const Run& run) {
  if (!traits_of(run.server.dialect).vacuum) {
    return {.not_checked = {{.reason = "This engine's old versions of rows were not measured."}}};
  }
  const OldSnapshot* snapshot = lasting_snapshot(run);
  const std::vector<const Table*> tables = pinned_tables(run);
  if (!snapshot || tables.empty()) return {};

  const std::string holder =
      snapshot->application.empty() ? "an unnamed session" : snapshot->application;
  Finding finding{
      .subject = {About::session, holder},
      .evidence = {fmt::format(
          "Its transaction was open for {} and fell {} transactions behind{}.",
          format_ms(snapshot->age_ms), format_number(snapshot->transactions_behind),
          snapshot->sql.empty() ? "" : "; its last statement was " + cited(snapshot->sql))}};
  Change change{EndHeldTransactions{}};
  std::vector<std::string> names;
  std::vector<const Statement*> readers;
  double dead_at_start = 0;
  double dead_at_end = 0;
  for (const Table* table : tables) {
    change.emplace_back(Vacuum{table->name});
    names.push_back(table->name.label());
    std::ranges::copy(usage_of(run, *table).statements, std::back_inserter(readers));
    dead_at_start += table->before.dead_rows;
    dead_at_end += table->after.dead_rows;
    finding.evidence.push_back(fmt::format("{} ended with {} dead rows beside {} live ones.",
                                           names.back(), format_number(table->after.dead_rows),
                                           format_number(table->after.rows)));
  }
  finding.summary =
      fmt::format("A long transaction of {} keeps vacuum from clearing the dead rows of {}.",
                  holder, joined(names));
  if (is_foreground(run, *snapshot)) {
    finding.actor = Actor::authors;
    finding.action = "Split that work into short transactions.";
    return only(std::move(finding));
  }

  const Usage usage = usage_where(
      run, [&](const Statement& statement) { return std::ranges::count(readers, &statement) > 0; });
  if (!usage.empty()) finding.evidence.push_back(cost_sentence(run, *usage.statements.front()));
  const auto on_pinned_rows = [&](const Statement& statement) {
    double buffers = 0;
    for (const Table* table : tables) buffers += buffers_on_dead_rows(run, statement, *table, true);
    return buffers;
  };
  blame(usage, on_pinned_rows, finding);
  finding.severity = severity_at(usage.share);
  finding.caveats = {"No autovacuum setting helps while the transaction is open.",
                     "Ending it loses its work. Run long reports on a copy, or on a replica with "
                     "hot_standby_feedback off."};
  finding.snippets = snippets();
  Proposal proposal{
      .finding = std::move(finding),
      .aim = usage.aim(),
      .options = {{.action = fmt::format("End the transaction of {}, then vacuum {}.", holder,
                                         joined(names)),
                   .change = std::move(change)}},
      .load_share = usage.share,
      .summary_if_refuted = fmt::format("A long transaction of {} holds vacuum back. It has cost "
                                        "little so far, and costs more the longer it stays open.",
                                        holder)};
  proposal.aim.depends_on_ageing = dead_at_end > 2 * dead_at_start;
  return {.proposals = {std::move(proposal)}};
}

}  // namespace

const Rule kOldSnapshot{
    .id = "old-snapshot",
    .needs = {Evidence::catalog, Evidence::sessions, Evidence::locks, Evidence::writes},
    .exemption = [](const Traits& engine) -> std::string_view {
      return engine.row_versions ? "" : "keeps no old versions of rows in its tables";
    },
    .in_run = old_snapshot,
    .in_log = logs::old_snapshot,
    .log_order = 5,
    .on_engines = {{Dialect::mariadb, mariadb::old_snapshot},
                   {Dialect::mysql, mariadb::old_snapshot},
                   {Dialect::sqlite, sqlite::old_snapshot}},
    .ruled_out = "No long transaction keeps dead rows from being cleared.",
    .causes = {{{&kAutovacuum, &kSparseIndex, &kFillFactor}, Cause::Test::large_enough},
               {{&kMissingIndex, &kStaleStatistics, &kHistoryGrowth, &kIndexBlocksHot},
                Cause::Test::same_statement}},
    .wastes_reads = true,
    .predicts_relief = true};

}  // namespace headroom::advisors
