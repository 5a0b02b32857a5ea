#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "engines/common/process.h"

// What a private server needs to have to itself. These throw MeasureError.
namespace headroom::engines {

// Where those folders go from now on, in place of TMPDIR. Throws InputError.
void use_scratch(const std::filesystem::path& parent);

// Refuses where the place of those folders has less room than that. `what` would take it.
void require_space(double bytes, std::string_view what);

// Shares the blocks where the file system has reflinks. Throws std::filesystem::filesystem_error.
void clone_file(const std::filesystem::path& from, const std::filesystem::path& to);
// Whether clone_file() from there into that folder takes no room.
bool shares_blocks(const std::filesystem::path& from, const std::filesystem::path& folder);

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
