#pragma once

#include <span>
#include <string>

#include "cli/commands.h"

namespace headroom::cli {

// headroom(1), in roff.
std::string manual_page(std::span<const Command> commands);

}  // namespace headroom::cli
