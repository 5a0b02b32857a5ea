#pragma once

#include <memory>

#include "cli/flags/flags.h"
#include "db/live.h"

namespace headroom::cli {

// The store that `inspect` was given, as a URL or with --from. Throws InputError or MeasureError.
std::unique_ptr<db::LiveStore> live_store_from(const Flags& flags);

}  // namespace headroom::cli
