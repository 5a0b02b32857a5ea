#pragma once

#include <string>
#include <vector>

#include "loadgen/trace/trace.h"

namespace headroom::loadgen::trace {

// The values that a history gives, in any order. Each list may be empty.
struct Samples {
  std::vector<double> submits;
  std::vector<double> tasks;
  std::vector<double> processors;
  std::vector<double> run_seconds;
};

// Fills in the arrivals and the spreads, of the lists that have values.
void add_figures(Samples samples, TraceSummary& summary);

// The outcome's key in the summary.
std::string name_of(Outcome outcome);

}  // namespace headroom::loadgen::trace
