#pragma once

#include "model/commands/capacity.h"
#include "model/run.h"
#include "trials/capacity/outlook.h"

namespace headroom::trials {

// What the demand's peak needs, from the search and from `at_limit`, its run at the highest rate
// that met the objective. The demand has a peak, and `capacity` a search.
Sizing size_for(const Demand& demand, const Outlook& outlook, const Capacity& capacity,
                const Run& at_limit, double measured_bytes);

// The round trip at which `rate` would take most of the pool. Locks that are held across round
// trips can stop it sooner, so this is where to start measuring, and not an answer.
double round_trip_to_try_ms(const Run& run, double rate);

}  // namespace headroom::trials
