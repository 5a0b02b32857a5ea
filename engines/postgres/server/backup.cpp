#include "engines/postgres/server/backup.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "engines/common/scratch.h"

namespace headroom::postgres {
namespace {

namespace fs = std::filesystem;

bool is_left_out(const fs::path& relative) {
  constexpr std::array names{"postmaster.pid",  "postmaster.opts", "standby.signal",
                             "recovery.signal", "postgresql.conf", "postgresql.auto.conf",
                             "pg_hba.conf",     "backup_manifest"};
  return std::ranges::count(names, relative.string()) > 0 ||
         relative.parent_path() == "pg_replslot";
}

bool shapes_plans(std::string_view line) {
  constexpr std::array prefixes{"enable_",
                                "cpu_",
                                "jit",
                                "random_page_cost",
                                "seq_page_cost",
                                "effective_cache_size",
                                "work_mem",
                                "hash_mem_multiplier",
                                "plan_cache_mode",
                                "default_statistics_target",
                                "max_parallel_workers_per_gather",
                                "autovacuum_vacuum_",
                                "autovacuum_analyze_",
                                "deadlock_timeout",
                                "default_transaction_isolation",
                                "search_path"};
  return std::ranges::any_of(prefixes, [&](const char* name) { return line.starts_with(name); });
}

struct ConfigFiles {
  static constexpr int kDeepest = 10;  // as in PostgreSQL

  std::string settings;
  std::vector<std::string> unreadable;

  void read(const fs::path& path, int depth = 0) {
    std::ifstream file(path);
    if (!file || depth > kDeepest) return unreadable.push_back(path);
    for (std::string line; std::getline(file, line);) {
      const std::string lower = lower_case(trimmed(line));
      if (shapes_plans(lower)) settings += line + "\n";
      const std::size_t quote = line.find('\'');
      if (!lower.starts_with("include") || quote == std::string::npos) continue;
      const fs::path named =
          path.parent_path() / line.substr(quote + 1, line.find('\'', quote + 1) - quote - 1);
      if (lower.starts_with("include_dir")) {
        read_folder(named, depth + 1);
      } else if (std::error_code absent;
                 !lower.starts_with("include_if") || fs::exists(named, absent)) {
        read(named, depth + 1);
      }
    }
  }

  void read_folder(const fs::path& folder, int depth) {
    std::error_code error;
    const std::set<fs::path> paths(fs::directory_iterator(folder, error), {});
    if (error) unreadable.push_back(folder);
    for (const fs::path& path : paths) {
      if (path.extension() == ".conf" && !path.filename().string().starts_with('.'))
        read(path, depth);
    }
  }
};

}  // namespace

std::string check_backup(const fs::path& backup) {
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("--from-backup: {} {}", backup.string(), why));
  };
  std::error_code error;
  const auto has = [&](const char* name) { return fs::exists(backup / name, error); };
  if (!fs::is_directory(backup, error)) throw refuse("is not a folder");
  if (has("base.tar") || has("base.tar.gz") || has("base.tar.zst") || has("base.tar.lz4")) {
    throw refuse("is in tar format. Unpack base.tar into a folder and pg_wal.tar into its pg_wal.");
  }
  std::string version;
  if (!(std::ifstream(backup / "PG_VERSION") >> version)) {
    throw refuse("has no readable PG_VERSION. Make it with: pg_basebackup -D DIR");
  }
  if (has("postmaster.pid")) throw refuse("is the data folder of a running server, not a backup");
  if (has("tablespace_map") && !fs::is_empty(backup / "tablespace_map", error)) {
    throw refuse("maps tablespaces to folders outside itself. Take it in plain format, with -T.");
  }
  return version;
}

std::map<std::string, std::string> label_of_backup(const std::filesystem::path& backup) {
  std::map<std::string, std::string> label;
  std::ifstream file(backup / "backup_label");
  for (std::string key, value;
       std::getline(file, key, ':') && std::getline(file >> std::ws, value);)
    label[key] = value;
  return label;
}

double bytes_in_folder(const fs::path& folder) {
  double bytes = 0;
  std::error_code unknown;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder,
                                        fs::directory_options::follow_directory_symlink |
                                            fs::directory_options::skip_permission_denied,
                                        unknown))
    bytes += entry.is_regular_file(unknown) ? static_cast<double>(entry.file_size(unknown)) : 0;
  return bytes;
}

void copy_backup(const fs::path& backup, const fs::path& data,
                 const std::optional<engines::Account>& account, const std::stop_token& stop) try {
  const auto make_private = [&](const fs::path& path) {
    fs::permissions(path, fs::perms::owner_all);
    engines::hand_over(path, account);
  };
  fs::create_directory(data);
  make_private(data);
  fs::recursive_directory_iterator entry(backup, fs::directory_options::follow_directory_symlink);
  for (; entry != fs::end(entry); ++entry) {
    if (stop.stop_requested()) throw Interrupted();
    const fs::path relative = entry->path().lexically_relative(backup);
    if (is_left_out(relative) || !(entry->is_directory() || entry->is_regular_file())) {
      entry.disable_recursion_pending();
      continue;
    }
    if (entry->is_directory()) {
      fs::create_directory(data / relative);
    } else {
      engines::clone_file(entry->path(), data / relative);
    }
    make_private(data / relative);
  }
} catch (const fs::filesystem_error& error) {
  throw MeasureError(fmt::format("could not copy the backup: {}: {}", error.path1().string(),
                                 error.code().message()));
}

std::string planner_settings_in(const fs::path& config) {
  ConfigFiles files;
  files.read(config);
  return files.settings;
}

std::vector<std::string> unreadable_parts_of(const fs::path& config) {
  ConfigFiles files;
  files.read(config);
  return files.unreadable;
}

}  // namespace headroom::postgres
