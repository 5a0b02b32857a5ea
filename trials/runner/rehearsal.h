#pragma once

#include "trials/runner/built_changes.h"

namespace headroom::trials {

// Store::rehearse(), on copies of `store`.
std::vector<Rehearsed> rehearse(const LoadRunner& runner, db::Database& store, BuiltChanges& built,
                                const std::vector<Treatment>& treatments,
                                const std::vector<const Statement*>& sent);

}  // namespace headroom::trials
