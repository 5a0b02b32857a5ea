#pragma once

#include <memory>

#include "cli/console.h"
#include "cli/flags.h"
#include "cli/interruption.h"
#include "db/engine.h"

namespace headroom::cli {

FlagGroup server_flags();

struct ServerNeeds {
  int connections = 0;
  bool autovacuum = false;  // on a private server
};

// Starts the private server, or connects to --target. From then on, `interruption` listens.
std::unique_ptr<db::Engine> engine_from(const Flags& flags, const ServerNeeds& needs,
                                        Interruption& interruption, Console& console);

}  // namespace headroom::cli
