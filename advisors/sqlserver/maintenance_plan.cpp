#include <fmt/core.h>

#include "advisors/sqlserver/forms.h"
#include "sql/tsql.h"

namespace headroom::advisors::sqlserver {

namespace {

const char* where_to_schedule(std::string_view edition) {
  if (tsql::is_azure(edition)) return "A nightly elastic job or, on a managed instance, Agent job";
  return tsql::is_express(edition) ? "sqlcmd, nightly from Task Scheduler: Express has no Agent"
                                   : "A nightly job of SQL Server Agent, in the store";
}

}  // namespace

// Agent and sqlcmd turn QUOTED_IDENTIFIER off, under which a table with a filtered index fails.
Finding maintenance_plan(const Run& run) {
  std::string packing;
  for (const Index& index : run.catalog.indexes) {
    if (!index.valid || index.method != "btree") continue;
    if (!is_thin(index.after, index.fill_factor.value_or(100))) continue;
    if (allows_page_locks(run, index))
      packing += tsql::reorganize(index.name.name, index.table) + "\n";
  }
  return {
      .subject = {About::server, "maintenance plan"},
      .question = "What maintenance should run, and how often?",
      .summary = fmt::format("Each night after the purge, {}update the statistics; rebuild no "
                             "index on a schedule.",
                             packing.empty() ? "" : "reorganise the indexes that thin out and "),
      .caveats = {"Reads and writes go on meanwhile. Backups and DBCC CHECKDB need a plan of "
                  "their own. Never schedule a shrink."},
      .snippets = {{where_to_schedule(run.server.edition),
                    "SET QUOTED_IDENTIFIER ON;\n" + packing + "EXECUTE sys.sp_updatestats;"}}};
}

}  // namespace headroom::advisors::sqlserver
