#pragma once

#include "trials/runner/load_runner.h"

namespace headroom::trials {

// Store::rehearse(), on copies of `store`.
std::vector<Rehearsed> rehearse(const LoadRunner& runner, db::Database& store,
                                const std::vector<Treatment>& treatments,
                                const std::vector<const Statement*>& sent);

}  // namespace headroom::trials
