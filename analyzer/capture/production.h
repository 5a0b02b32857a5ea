#pragma once

#include "analyzer/capture/clusters.h"

namespace headroom::capture {

// What each class of statements did in production, the costliest first: by the server's counters or
// else, for a query, by its plan. The parts of a compound statement count each by itself.
std::vector<CapturedStatement> statements_in_production(const Traffic& traffic, const Forms& forms,
                                                        const std::vector<Cluster>& clusters,
                                                        const Watched& watched, db::Source& source,
                                                        const std::string& search_path);

}  // namespace headroom::capture
