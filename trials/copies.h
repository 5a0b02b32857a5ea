#pragma once

#include <memory>

#include "trials/lab.h"
#include "trials/runner.h"

namespace headroom::trials {

// Runs the lab's load on copies of `store`. Both must outlive it.
std::unique_ptr<Runner> run_on_copies(const Lab& lab, db::Database& store);

}  // namespace headroom::trials
