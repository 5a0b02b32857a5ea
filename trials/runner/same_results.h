#pragma once

#include <stop_token>

#include "db/engine.h"
#include "trials/runner/runner.h"

namespace headroom::trials {

// Runs each call as it is and with the rewrites, from the same state and at the same now(), and
// compares what they return and what they leave in every table. It rolls all of that back.
Sameness same_results(db::Database& copy, const std::vector<Rewrite>& rewrites,
                      const std::vector<SampleCall>& calls, const Catalog& catalog,
                      const std::stop_token& stop);

}  // namespace headroom::trials
