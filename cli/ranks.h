#pragma once

#include <memory>

#include "cli/console.h"
#include "cli/flags/load_flags.h"
#include "cli/interruption.h"
#include "cli/output.h"
#include "loadgen/ranks/team.h"

// What a measuring command does besides, as one rank of a launch.
namespace headroom::cli {

// Null for a process on its own. It may fork: call it before any thread is started.
std::unique_ptr<loadgen::Team> team_for(const Flags& flags, const ChosenLoad& load,
                                        Interruption& interruption);

// For rank 0: waits for the others, and gives them to the load and the report.
void lead(loadgen::Team& team, ChosenLoad& load, Report& report, Console& console);

// All that another rank does. If rank 0 dies, rank 1 writes a partial report of its own share.
Exit follow(loadgen::Team& team, ChosenLoad& load, db::Engine& engine, Output& output,
            const Interruption& interruption);

}  // namespace headroom::cli
