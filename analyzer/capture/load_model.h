#pragma once

#include "analyzer/capture/clusters.h"
#include "analyzer/capture/value_sources.h"
#include "model/server/scheduler.h"

namespace headroom::capture {

// The scripts and their rates. Its named values are in `known`, since they are not yet masked.
LoadModel load_model(const std::vector<Cluster>& clusters, Knowledge& known,
                     const std::optional<Scheduler>& scheduler);

// Marks the tables that the load adds rows to, and the groups that it leaves rows in for good.
void mark_history(const Forms& forms, std::vector<TableShape>& tables);

}  // namespace headroom::capture
