#pragma once

#include "model/commands/capacity.h"
#include "model/run.h"
#include "trials/capacity/outlook.h"

namespace headroom::trials {

// A fixed amount of one load, on a store of that size.
struct SizedRun {
  Run run;
  double store_bytes = 0;
};

Ageing ageing_between(const SizedRun& small, const SizedRun& large);

struct Standing {
  double today_rate = 0;  // the capture's own
  double peak_rate = 0;
  double measured_bytes = 0;  // of the store that the limit was found on
  double now = 0;             // seconds since 1970
};

// `capacity` has its search.
Answer answer_for(const Capacity& capacity, const Outlook& outlook, const Standing& standing);

}  // namespace headroom::trials
