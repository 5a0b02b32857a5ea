#pragma once

#include <string>
#include <vector>

#include "model/run.h"

// The functions and triggers behind a statement.
namespace headroom::advisors {

// "the trigger wake on job (function notify_workers)", or "the function claim".
std::string name_routine(const Relation& function, const Catalog& catalog);
// The same for where a nested statement is written. Empty where we cannot tell.
std::string origin_of(const Statement& statement, const Catalog& catalog);

// Those that the statement calls or fires, and those that they call.
std::vector<const Definition*> routines_behind(const Statement& statement, const Catalog& catalog);

}  // namespace headroom::advisors
