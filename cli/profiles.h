#pragma once

#include <vector>

#include "cli/flags.h"
#include "model/scheduler.h"

namespace headroom::cli {

Flag profile_flag();

// The user's own, then the built-in ones. Throws InputError.
std::vector<Scheduler> profiles_from(const Flags& flags);

}  // namespace headroom::cli
