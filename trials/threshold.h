#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/report.h"

namespace headroom::trials {

// "claim.p99<50ms"
struct Threshold {
  std::string text;
  std::string subject;  // an operation, a user wait, or "load" for all foreground operations
  std::string metric;
  bool is_upper = true;
  bool is_strict = true;
  double limit = 0;  // milliseconds, for a time
};

// Throws InputError for bad syntax, an unknown metric, or a subject that the load does not have.
Threshold parse_threshold(std::string_view text, const std::vector<std::string>& operations,
                          const std::vector<std::string>& user_waits);

// A threshold on something that never succeeded fails, and gives the cause.
ThresholdResult check(const Threshold& threshold, const Run& run);

}  // namespace headroom::trials
