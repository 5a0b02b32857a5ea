#include <fmt/core.h>

#include "advisors/sqlserver/forms.h"
#include "sql/tsql.h"

namespace headroom::advisors::sqlserver {

Finding maintenance_plan(const Run& run) {
  std::string packing;
  for (const Index& index : run.catalog.indexes) {
    if (!index.valid || index.method != "btree") continue;
    if (!is_thin(index.after, index.fill_factor.value_or(100))) continue;
    packing += fmt::format("ALTER INDEX {} ON {} REORGANIZE;\n", tsql::identifier(index.name.name),
                           tsql::identifier(index.table));
  }
  const bool has_agent = !tsql::is_express(run.server.edition);
  return {
      .subject = {About::server, "maintenance plan"},
      .question = "What maintenance should run, and how often?",
      .summary = fmt::format("Each night after the purge, {}update the statistics; rebuild no "
                             "index on a schedule.",
                             packing.empty() ? "" : "reorganise the indexes that thin out and "),
      .caveats = {"Reads and writes go on meanwhile. Backups and DBCC CHECKDB need a plan of "
                  "their own. Never schedule a shrink."},
      .snippets = {{has_agent ? "A nightly job of SQL Server Agent, in the store"
                              : "sqlcmd -I, nightly from Task Scheduler: Express has no Agent",
                    packing + "EXECUTE sys.sp_updatestats;"}}};
}

}  // namespace headroom::advisors::sqlserver
