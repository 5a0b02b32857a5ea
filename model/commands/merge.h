#pragma once

#include <vector>

#include "model/run.h"

// Adds up loads that ran side by side. Counts and histograms merge exactly. A time series keeps
// the worst percentile of each slice, since it holds no histograms.
namespace headroom {

void merge(Load& into, const Load& other);
// Each of these matches by name, and adds what `into` lacks.
void merge(std::vector<Operation>& into, const std::vector<Operation>& others);
void merge(std::vector<UserWait>& into, const std::vector<UserWait>& others);

// Runs that each had a store of their own, so the server's work adds up too. The server, the
// catalog and the plans are the first run's. `runs` is not empty.
Run merged(const std::vector<Run>& runs);

}  // namespace headroom
