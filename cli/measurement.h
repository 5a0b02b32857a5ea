#pragma once

#include <functional>

#include "cli/flags/load_flags.h"
#include "cli/output.h"
#include "trials/runner/load_runner.h"

// What `tune` and `stress` have in common.
namespace headroom::cli {

// Their flags, around the command's own.
std::vector<FlagGroup> measurement_flags(FlagGroup own, bool has_ranks = false);

// Starts the server, runs `experiment`, and publishes the report, also a partial one.
Exit measure(const Flags& flags, ChosenLoad& load, Output& output, bool autovacuum,
             const std::function<void(trials::LoadRunner&)>& experiment);

}  // namespace headroom::cli
