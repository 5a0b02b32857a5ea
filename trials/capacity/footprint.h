#pragma once

#include <optional>

#include "model/commands/growth.h"
#include "model/report.h"

namespace headroom::trials {

// What each task, or each pass of a script, leaves in the store once dead rows have been cleared.
// `run` has a catalog, and purged nothing. Empty where it did too little to tell.
std::optional<Footprint> footprint_of(const Run& run);

// When an `inspect` report's sizes were read, in seconds since 1970. Throws InputError.
double inspected_at(const Report& report);

// What a live store gained each day between two `inspect` reports. Throws InputError.
Footprint footprint_between(const Report& earlier, const Report& later);

}  // namespace headroom::trials
