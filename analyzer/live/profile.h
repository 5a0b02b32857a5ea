#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.h"
#include "model/commands/digest.h"
#include "model/server/scheduler.h"

namespace headroom::analyzer {

// Throws InputError, with `path` and the line.
Scheduler parse_profile(std::string_view text, const std::string& path);

// Those in schedulers/.
std::vector<Scheduler> builtin_profiles();

// The first of `profiles` that fits the store.
std::optional<Scheduler> recognise(const std::vector<Scheduler>& profiles, const Catalog& catalog,
                                   const std::string& database);
// The same from the tables that a log's statements name.
std::optional<Scheduler> recognise(const std::vector<Scheduler>& profiles, const Digest& digest);

}  // namespace headroom::analyzer
