#pragma once

#include "loadgen/cluster/arrivals.h"
#include "loadgen/cluster/request.h"

namespace headroom::loadgen {

struct Fate {
  Duration run_time{};
  TaskEnd end = TaskEnd::finished;
};

// How a claimed attempt will go. It is a function of the seed and the task, so no task needs any
// memory, and the order of claims changes nothing. `recorded` is null unless the job is replayed.
Fate fate_of(const Reply& claim, const Scenario& scenario, const TraceJob* recorded, double speed,
             std::uint64_t seed);

}  // namespace headroom::loadgen
