#include "advisors/pages/maintenance_plan.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/pages/upkeep.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "sql/quote.h"

namespace headroom::advisors {
namespace {

struct Chore {
  std::string_view schedule;
  std::string_view often;
  std::string_view reason;
  std::vector<std::string> commands;
};

// One word for the shell. To cron, a bare percent sign ends the command.
std::string cron_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) {
    if (letter == '\'') {
      word += "'\\''";
    } else {
      word += letter == '%' ? std::string("\\%") : std::string(1, letter);
    }
  }
  return word + "'";
}

// Entries leave a partial index as rows change state, and any index as rows are deleted.
bool thins_out(const Run& run, const Index& index) {
  const Table* table = run.catalog.find_table(index.table);
  if (!table || !index.valid || index.method != "btree") return false;
  return is_sparse(index.before) || is_sparse(index.after) ||
         (!index.predicate.empty() && rows_churned(*table) > 0);
}

std::vector<Chore> chores_of(const Run& run) {
  Chore unattended{"*/10 * * * *", "every 10 minutes", "autovacuum is off for these tables"};
  Chore nightly{"15 3 * * *", "every night", "clear what autovacuum's thresholds leave behind"};
  Chore parents{"45 3 * * *", "every night", "autovacuum never analyses a partitioned table"};
  Chore rebuilds{"15 4 * * 0", "every week", "vacuum does not pack an index that has thinned out"};
  for (const Table& table : run.catalog.tables) {
    const std::string name = sql_name(table.name, Dialect::postgres);
    if (rows_churned(table) > 0) {
      (table.autovacuum.enabled ? nightly : unattended)
          .commands.push_back("VACUUM (ANALYZE, SKIP_LOCKED) " + name);
    } else if (!table.partitions.empty()) {
      parents.commands.push_back("ANALYZE " + name);
    }
  }
  for (const Index& index : run.catalog.indexes) {
    if (thins_out(run, index)) {
      rebuilds.commands.push_back("REINDEX INDEX CONCURRENTLY " +
                                  sql_name(index.name, Dialect::postgres));
    }
  }
  const Chore everything{"15 2 * * 0",
                         "every week",
                         "keep every table's visibility map and statistics fresh",
                         {"VACUUM (ANALYZE, SKIP_LOCKED)"}};
  std::vector chores{unattended, nightly, parents, everything, rebuilds};
  std::erase_if(chores, [](const Chore& chore) { return chore.commands.empty(); });
  return chores;
}

std::string crontab(const std::vector<Chore>& chores) {
  std::string text = "# Name your store here; its password belongs in ~/.pgpass.\n";
  text += "STORE=postgresql:///scheduler\n";
  for (const Chore& chore : chores) {
    text += fmt::format("# Runs {}: {}.\n", chore.often, chore.reason);
    for (const std::string& command : chore.commands) {
      // The lock makes commands that are due together take turns.
      text += fmt::format("{} flock \"$HOME/.store-upkeep\" psql -Xq -d \"$STORE\" -c {}\n",
                          chore.schedule, cron_word(command));
    }
  }
  return text;
}

Grid vacuum_pace(const Run& run) {
  Grid grid{.title = "When autovacuum is due, at this load",
            .columns = {"Table", "Dead rows a second", "Due after", "That is every"}};
  for (const Table& table : run.catalog.tables) {
    // A heap-only update's old version is cleared without a vacuum.
    const double dead = rows_churned(table) - table.activity.heap_only_updates;
    const double per_second = ratio(dead, run.load.seconds);
    if (per_second <= 0) continue;
    const bool enabled = table.autovacuum.enabled;
    grid.rows.push_back({table.name.label(), format_number(per_second),
                         enabled ? format_number(vacuum_trigger(table)) + " rows" : "turned off",
                         enabled ? format_ms(1e3 * vacuum_trigger(table) / per_second) : "never"});
  }
  return grid;
}

}  // namespace

Finding maintenance_plan(const Run& run) {
  const std::vector<Chore> chores = chores_of(run);
  const bool rebuilds = std::ranges::any_of(
      run.catalog.indexes, [&](const Index& index) { return thins_out(run, index); });
  const bool churns = std::ranges::any_of(
      run.catalog.tables, [](const Table& table) { return rows_churned(table) > 0; });
  Finding finding{
      .subject = {About::server, "maintenance plan"},
      .question = "What maintenance should run, and how often?",
      .summary = fmt::format(
          "Keep autovacuum on, and vacuum and analyse {}the whole store weekly; {}.",
          churns ? "the tables that churn nightly and " : "",
          rebuilds ? "rebuild the indexes that thin out weekly" : "no index needs rebuilding"),
      .caveats = {"Reads and writes go on during all of these. Never schedule VACUUM FULL, which "
                  "blocks both."},
      .snippets = {{"crontab of the store's owner", crontab(chores)}}};
  if (Grid pace = vacuum_pace(run); !pace.rows.empty()) finding.grids.push_back(std::move(pace));
  return finding;
}

}  // namespace headroom::advisors
