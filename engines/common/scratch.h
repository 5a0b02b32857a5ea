#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "engines/common/process.h"

// What a private server needs to have to itself. These throw MeasureError.
namespace headroom::engines {

// A new folder for temporary files, in a place that the account can reach.
std::filesystem::path make_folder(const std::optional<Account>& account);

// A message that names TMPDIR, if the disk of those folders is all but full, or `failure` says so.
// Thread-safe.
std::optional<std::string> lack_of_space(std::string_view failure = "");

// On loopback.
int free_port();

// Hexadecimal digits that nobody can guess.
std::string random_token(std::size_t digits);

}  // namespace headroom::engines
