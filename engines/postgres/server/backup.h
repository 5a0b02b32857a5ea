#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engines/common/process.h"

// Turns a pg_basebackup into a data folder that can reach nothing outside itself.
namespace headroom::postgres {

// Its major version. Throws InputError unless the folder is a whole, plain-format base backup.
std::string check_backup(const std::filesystem::path& backup);

double bytes_in_folder(const std::filesystem::path& folder);

// What its backup_label says, by key. Empty for a copy of a stopped server.
std::map<std::string, std::string> label_of_backup(const std::filesystem::path& backup);

// Only reads `backup`. Links are copied as what they point to, and whatever would make the copy a
// standby or carry the source's configuration is left out.
void copy_backup(const std::filesystem::path& backup, const std::filesystem::path& data,
                 const std::optional<engines::Account>& account, const std::stop_token& stop);

// The lines of a configuration file, and of those it includes, that shape plans and vacuuming.
std::string planner_settings_in(const std::filesystem::path& config);

// Those of that file and what it includes which cannot be read. Debian keeps them out of a backup.
std::vector<std::string> unreadable_parts_of(const std::filesystem::path& config);

}  // namespace headroom::postgres
