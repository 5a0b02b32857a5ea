#pragma once

#include <filesystem>
#include <vector>

#include "model/commands/scaling.h"

namespace headroom::trials {

// Reads lines of clients and throughput, apart by spaces, tabs, commas or semicolons. There may be
// a heading, and comments after a #. Throws InputError, with the line.
std::vector<Scaling::Point> read_points(const std::filesystem::path& file);

}  // namespace headroom::trials
