#pragma once

#include <string>
#include <vector>

#include "model/commands/scaling.h"

namespace headroom::trials {

// Fits the law by least squares on throughput, with neither σ nor κ below zero, and sizes the pool
// from it. Where the points do not support that, the result says why and holds only them.
Scaling fit_scaling(std::vector<Scaling::Point> points, std::string source);

}  // namespace headroom::trials
