#pragma once

#include "model/commands/growth.h"
#include "model/run.h"
#include "trials/capacity/outlook.h"

namespace headroom::trials {

// Carries a footprint forward from `now`, in seconds since 1970. The server's cache and size cap
// hold where the outlook names none.
Growth project(const Footprint& footprint, const Outlook& outlook, const Demand& demand,
               const Server& server, double now);

}  // namespace headroom::trials
