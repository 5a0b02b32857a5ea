#pragma once

#include <vector>

#include "model/capture/shape.h"

namespace headroom::capture {

struct Weighted {
  double value = 0;
  double weight = 1;
};

// A few knots that keep the values' distribution to about 2%, and its tails more closely. Values
// are rounded to so many significant digits.
Knots quantiles_of(std::vector<Weighted> values, int digits);

// `values` are in the order of their rows.
Spread spread_of(const std::vector<Weighted>& values, int digits);

}  // namespace headroom::capture
