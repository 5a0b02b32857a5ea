#include "base/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

namespace headroom {

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double spread(const std::vector<double>& values) {
  return std::ranges::max(values) - std::ranges::min(values);
}

Estimate estimate(const std::vector<double>& values) {
  const double centre = mean(values);
  if (values.size() < 2) return {.mean = centre};
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const double t = quantile(boost::math::students_t(count - 1), 0.975);
  return {centre, t * std::sqrt(squares / (count - 1) / count)};
}

}  // namespace headroom
