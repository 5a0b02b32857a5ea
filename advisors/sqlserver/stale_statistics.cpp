#include <algorithm>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "base/units.h"

namespace headroom::advisors::sqlserver {

// Left to itself the server renews statistics before a plan needs them, however many rows changed.
Advice stale_statistics(const Run& run) {
  constexpr double kLeastChanges = 500;
  constexpr double kShareOfTable = 0.2;
  if (!run.live) return kStaleStatistics.in_run(run);
  Advice advice;
  // sys.dm_db_stats_properties gives no row to a login that may not read the columns.
  const auto unseen = std::ranges::find_if(run.catalog.tables, [&](const Table& table) {
    return !table.rows_changed_since_analyze && table.after.rows >= kLeastChanges &&
           !run.catalog.indexes_on(table.name).empty();
  });
  if (unseen != run.catalog.tables.end()) {
    advice.not_checked.push_back(
        {.reason = fmt::format("The server did not show the age of the statistics of {}. That "
                               "needs SELECT on the table, or the role db_ddladmin.",
                               unseen->name.label())});
  }
  if (setting_of(run, "auto_update_stats") != "OFF") return advice;
  for (const Table& table : run.catalog.tables) {
    const double changes = table.rows_changed_since_analyze.value_or(0);
    if (changes < kLeastChanges + kShareOfTable * table.after.rows) continue;
    const std::string name = table.name.label();
    advice.proposals.push_back(
        {.finding = {.severity = Severity::warning,
                     .subject = {About::table, name},
                     .summary =
                         fmt::format("The statistics of {} are {} changes old, on {} rows, "
                                     "and nothing renews them.",
                                     name, format_number(changes), format_number(table.after.rows)),
                     .evidence = {"AUTO_UPDATE_STATISTICS is off."}},
         .options = {{fmt::format("Update the statistics of {}.", name), {Analyze{table.name}}}}});
  }
  return advice;
}

}  // namespace headroom::advisors::sqlserver
