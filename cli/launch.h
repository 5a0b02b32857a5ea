#pragma once

#include <optional>
#include <string>

#include "cli/flags/flags.h"
#include "loadgen/share.h"

namespace headroom::cli {

// This process is one of several that mpirun or srun started.
struct Launch {
  std::string launcher;
  std::string id;  // the same for all of them
  loadgen::Share share;
};

FlagGroup launch_flags();

// Reads the launcher's variables. Empty for a process on its own. Throws InputError where the
// flags ask for what ranks cannot share.
std::optional<Launch> launch_from(const Flags& flags);

}  // namespace headroom::cli
