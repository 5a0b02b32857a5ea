#pragma once

#include <functional>
#include <optional>
#include <set>

#include "model/report.h"
#include "trials/capacity/objective.h"
#include "trials/capacity/outlook.h"
#include "trials/runner/load_runner.h"

namespace headroom::trials {

struct CapacityOptions {
  enum class Part { limit, scaling, growth, sizing, scorecard };

  std::set<Part> parts;  // sizing needs the limit and growth
  Objective objective;
  Outlook outlook;
  Demand demand;
  int ranks = 1;
  std::optional<Duration> run_length;  // of a short run
  // The search stops narrowing in time for this, and parts that would start after it are left out.
  Clock::time_point deadline = Clock::time_point::max();
  loadgen::Workload* unchanged = nullptr;  // the same load without --apply, where that was given
  // For a capture: the same load on a stand-in with so many times its history. Else empty.
  std::function<loadgen::Workload(double)> with_history;
  std::function<void(const Catalog&)> on_store;  // called once the store is built; may be empty
};

// Adds the parts to `report.capacity`, which exists. If this throws, `report` holds what was known
// by then.
void measure_capacity(LoadRunner& runner, const CapacityOptions& options, Report& report);

}  // namespace headroom::trials
