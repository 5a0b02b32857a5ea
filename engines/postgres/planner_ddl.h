#pragma once

#include "model/catalog.h"
#include "model/change.h"

// The steps that change what the planner knows or may choose. Each can be run twice.
namespace headroom::postgres {

ChangeSql planner_sql(const CreateStatistics& step, const Catalog& catalog);
ChangeSql planner_sql(const SetStatisticsTarget& step, const Catalog& catalog);
ChangeSql planner_sql(const SetDistinctValues& step, const Catalog& catalog);
ChangeSql planner_sql(const SetStoreSetting& step, const Catalog& catalog);

}  // namespace headroom::postgres
