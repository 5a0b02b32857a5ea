#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/commands.h"

namespace headroom::cli {

std::vector<std::string> shells();

// A script that teaches the shell the commands, their flags and their values. Throws InputError for
// a shell that is not one of shells().
std::string completion_script(const std::string& shell, std::span<const Command> commands);

}  // namespace headroom::cli
