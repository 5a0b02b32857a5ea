#pragma once

#include <filesystem>

#include "engines/sqlserver/results/results.h"

namespace headroom::sqlserver {

// The results of collecting_script(), from the files of a folder or from one file. They are known
// by their content, whatever the files are called. Throws InputError.
Results read_saved_results(const std::filesystem::path& place);

}  // namespace headroom::sqlserver
