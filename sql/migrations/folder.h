#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sql/migrations/convention.h"

// Which files of a migration run, in what order, and by whose rules.
namespace headroom {

enum class Direction { up, down };

struct MigrationPath {
  std::filesystem::path path;
  const Convention* convention = &conventions().front();
  std::filesystem::path pg_restore;  // the program that reads it, where it is an archive of pg_dump
};

// The files that these paths name, in the order to run them. A folder gives its files for that
// direction. Files that do not all have a version keep the order given. Without `convention`, their
// comments, names and neighbours tell it. Throws InputError where the order is unknown, or a folder
// holds a migration that would not be run.
std::vector<MigrationPath> in_running_order(const std::vector<std::string>& paths,
                                            Direction direction,
                                            const Convention* convention = nullptr);

// For a store's set-up: as above for a folder. Only its own comments make a file a tool's. An
// archive of pg_dump gets the pg_restore in PATH.
std::vector<MigrationPath> set_up_files(const std::string& path, const Convention* convention);

// Whether a line of a small file, if there is one, matches `pattern`.
bool has_setting(const std::filesystem::path& file, const Convention& convention,
                 Convention::Pattern pattern);

}  // namespace headroom
