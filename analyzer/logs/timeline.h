#pragma once

#include <cstdint>
#include <map>

#include "model/commands/digest.h"

namespace headroom::analyzer::logs {

// Slices of time that widen as the log goes on, so that there are never more than a few hundred.
class Timeline {
 public:
  // Valid until the next call. Times may come in any order.
  LogSlice& slice_at(double time);

  void describe(Digest& digest) const;

 private:
  void widen();

  std::int64_t seconds_ = 1;
  std::map<std::int64_t, LogSlice> slices_;  // by start, counted in slices
};

}  // namespace headroom::analyzer::logs
