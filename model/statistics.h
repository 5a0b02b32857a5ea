#pragma once

#include <vector>

#include "model/finding.h"

// Each of these takes at least one value.
namespace headroom {

double mean(const std::vector<double>& values);
double median(std::vector<double> values);
// The largest less the smallest.
double spread(const std::vector<double>& values);
// The mean, with Student's 95% interval where there is more than one value.
Estimate estimate(const std::vector<double>& values);

}  // namespace headroom
