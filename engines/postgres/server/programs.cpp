#include "engines/postgres/server/programs.h"

#include <map>
#include <sstream>

#include <fmt/core.h>

#include "base/error.h"

namespace headroom::postgres {
namespace {

namespace fs = std::filesystem;

bool holds_server(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "initdb", unreadable) && fs::exists(folder / "postgres", unreadable);
}

bool holds_pg_restore(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "pg_restore", unreadable);
}

// Debian keeps each major version in a folder of its own, off the PATH.
std::map<int, fs::path> debian_versions(bool (*holds)(const fs::path&) = holds_server) {
  std::map<int, fs::path> versions;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator("/usr/lib/postgresql", absent)) {
    if (!holds(entry.path() / "bin")) continue;
    versions[std::atoi(entry.path().filename().c_str())] = entry.path() / "bin";
  }
  return versions;
}

}  // namespace

fs::path find_programs(const fs::path& given, const std::string& major_version) {
  if (!given.empty()) {
    if (holds_server(given)) return fs::absolute(given);
    throw InputError(fmt::format("--pg-bin: {} holds no initdb and postgres", given.string()));
  }
  const std::map<int, fs::path> versions = debian_versions();
  if (!major_version.empty()) {
    const auto match = versions.find(std::atoi(major_version.c_str()));
    if (match != versions.end()) return match->second;
    throw MeasureError(
        fmt::format("the backup needs PostgreSQL {0}. Install postgresql-{0}, or name its folder "
                    "with --pg-bin.",
                    major_version));
  }
  if (!versions.empty()) return versions.rbegin()->second;
  std::istringstream path(std::getenv("PATH") ? std::getenv("PATH") : "");
  for (std::string folder; std::getline(path, folder, ':');) {
    if (holds_server(folder)) return fs::absolute(folder);
  }
  throw MeasureError(
      "found no PostgreSQL server to start. Install one (apt install postgresql), name its folder "
      "with --pg-bin, or use a running server with --target.");
}

fs::path find_pg_restore(const fs::path& given) {
  if (!given.empty() && holds_pg_restore(given)) return fs::absolute(given) / "pg_restore";
  const std::map<int, fs::path> versions = debian_versions(holds_pg_restore);
  return versions.empty() ? "pg_restore" : versions.rbegin()->second / "pg_restore";
}

}  // namespace headroom::postgres
