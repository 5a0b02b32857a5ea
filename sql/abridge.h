#pragma once

#include <string>
#include <string_view>

#include "model/run.h"

// What people call a statement. These take SQL without literals, which scans alike in every
// dialect, and need no parse.
namespace headroom {

// A short statement as it is. A long one by its verb, tables, filter and order:
// "SELECT … FROM job, lane WHERE state, name … ORDER BY due_at DESC".
std::string abridged(std::string_view sql);

// The same, followed by its place in the user's script or its name in a scenario.
std::string label_of(const Statement& statement);

}  // namespace headroom
