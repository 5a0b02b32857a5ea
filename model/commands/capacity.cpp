#include "model/commands/capacity.h"

#include <algorithm>

#include "base/units.h"

namespace headroom {

double Ageing::slowdown(double from, double to) const {
  const auto ms_at = [&](double bytes) {
    const double steps = ratio(bytes - small_bytes, large_bytes - small_bytes);
    double ms = steady_ms;
    for (const Slowing& one : slowing)
      ms += std::max(0.0, one.small_ms + steps * (one.large_ms - one.small_ms));
    return ms;
  };
  return ms_at(from) > 0 ? ms_at(to) / ms_at(from) : 1;
}

}  // namespace headroom
