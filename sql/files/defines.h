#pragma once

#include <map>
#include <string>

namespace headroom {

// Variables from the command line (-D NAME=VALUE), for scripts and SQL files alike.
using Defines = std::map<std::string, std::string>;

}  // namespace headroom
