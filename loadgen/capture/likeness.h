#pragma once

#include "loadgen/stand_in/stand_in.h"
#include "model/capture/fidelity.h"
#include "model/run.h"

namespace headroom::capture {

// What is known of the store that the load runs on.
struct Ground {
  std::optional<StandInSize> stand_in;
  StandInFlaws flaws;
  std::map<std::string, PlanOutline> plans;  // by class key
};

// Compares a run of a fixed amount of work with production, statement by statement. docs/capture.md
// gives the limits.
Fidelity likeness_of(const Run& run, const Capture& capture, const Ground& ground);

}  // namespace headroom::capture
