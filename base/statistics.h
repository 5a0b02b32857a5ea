#pragma once

#include <optional>
#include <vector>

// Each of these takes at least one value.
namespace headroom {

// A mean, with half the width of its 95% interval.
struct Estimate {
  double mean = 0;
  std::optional<double> margin;  // empty for a single run
};

double mean(const std::vector<double>& values);
double median(std::vector<double> values);
// The largest less the smallest.
double spread(const std::vector<double>& values);
// The mean, with Student's 95% interval where there is more than one value.
Estimate estimate(const std::vector<double>& values);

}  // namespace headroom
