#pragma once

#include <memory>

#include "trials/runner/load_runner.h"
#include "trials/runner/runner.h"

namespace headroom::trials {

// Runs the runner's load on copies of `store`. Both must outlive it.
std::unique_ptr<Runner> run_on_copies(const LoadRunner& runner, db::Database& store);

}  // namespace headroom::trials
