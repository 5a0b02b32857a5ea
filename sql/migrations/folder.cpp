#include "sql/migrations/folder.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "sql/files/dump_archive.h"
#include "sql/files/limits.h"

namespace headroom {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUseTheTool = "Or let the tool run them, with `check --migrate-with`.";

// Numbers without their leading zeros, each after its length, so that they compare as numbers.
using Version = std::vector<std::pair<std::size_t, std::string>>;

struct Entry {
  fs::path path;
  std::string below;  // the folder, or for a file that was named, its name
  bool was_named = false;
  const Convention* marked_by = nullptr;
  bool fits = false;
  bool undoes = false;
  Version version;
};

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

// From the first number on, as far as only dots, dashes and underscores part the numbers.
Version numbers_in(std::string_view text) {
  Version version;
  text.remove_prefix(std::min(text.size(), text.find_first_of("0123456789")));
  while (is_digit_at(text, 0)) {
    std::string digits(text.substr(0, text.find_first_not_of("0123456789")));
    text.remove_prefix(digits.size());
    digits.erase(0, digits.find_first_not_of('0'));
    version.emplace_back(digits.size(), digits);
    if (text.find_first_of("._-") == 0) text.remove_prefix(1);
  }
  while (version.size() > 1 && version.back().first == 0) version.pop_back();
  return version;
}

// In a name that no tool explains: a number that starts it or follows a v, or that ends it after a
// separator. Each folder adds its own.
Version version_in_path(const fs::path& path, bool only_leading) {
  Version version;
  for (const fs::path& part : path) {
    const std::string name = "_" + lower_case(part.string());
    for (std::size_t at = 1; at < name.size(); ++at) {
      const std::size_t digit = at + (name[at] == 'v' ? 1 : 0);
      if (std::isalnum(static_cast<unsigned char>(name[at - 1])) != 0 || !is_digit_at(name, digit))
        continue;
      const bool ends_it = name.find_first_not_of("0123456789._-", digit) == std::string::npos;
      if (at > 1 && (only_leading || (digit == at && !ends_it))) continue;
      std::ranges::copy(numbers_in(name.substr(digit)), std::back_inserter(version));
      version.emplace_back();  // so that 1/2 runs before 1.1/1
      break;
    }
  }
  return version;
}

// The folder itself may be the one that bears the version.
std::optional<std::vector<std::string>> match_path(const Entry& entry, const Convention& convention,
                                                   Convention::Pattern pattern) {
  if (auto groups = convention.match(pattern, entry.below)) return groups;
  if (entry.below.find('/') != std::string::npos) return std::nullopt;
  const fs::path folder = fs::absolute(entry.path).lexically_normal().parent_path().filename();
  return convention.names_tell ? convention.match(pattern, (folder / entry.below).string())
                               : std::nullopt;
}

bool fits(const Entry& entry, const Convention& convention) {
  return match_path(entry, convention, convention.up_file) ||
         match_path(entry, convention, convention.down_file);
}

void place(Entry& entry, const Convention& convention) {
  auto groups = match_path(entry, convention, convention.down_file);
  entry.undoes = groups.has_value();
  if (!groups) groups = match_path(entry, convention, convention.up_file);
  entry.fits = groups.has_value();
  if (!groups) return;
  const std::string& version = groups->at(1);
  if (&convention == &conventions().front()) {
    entry.version = version_in_path(version, entry.was_named);
  } else {
    entry.version = convention.text_order ? Version{{0, version}} : numbers_in(version);
  }
}

// The tool whose comments a file has. A pipe can be read only once, and so has none.
const Convention* marking(const fs::path& path) {
  if (std::error_code unknown; !is_regular_file(path, unknown)) return nullptr;
  std::string text;
  std::size_t bytes = 0;
  TextFile file(path);
  for (bool has_more = true; has_more && bytes < kMaxMigrationBytes;) {
    const std::size_t left_over = text.size();
    has_more = file.read(text);
    if (!has_more) text += '\n';
    std::size_t at = 0;
    for (std::size_t end = text.find('\n', left_over); end != std::string::npos;
         at = end + 1, end = text.find('\n', at)) {
      const std::string_view line = trimmed(std::string_view(text).substr(at, end - at));
      if (!line.starts_with("--")) continue;
      for (const Convention& convention : conventions()) {
        if (convention.marks(line)) return &convention;
      }
    }
    bytes += at;
    text.erase(0, at);
  }
  return nullptr;
}

bool is_sql(const fs::path& path) { return lower_case(path.extension().string()).ends_with("sql"); }

// A name with a version, such as 002_backfill.go, that is neither SQL nor a note or a setting.
bool is_code(const Entry& entry) {
  const std::string name = lower_case(entry.path.filename().string());
  for (const char* ending : {".md", ".txt", ".conf", ".toml", ".json", ".sum", "_test.go", "~"}) {
    if (name.ends_with(ending)) return false;
  }
  return name.starts_with("r__") || !version_in_path(entry.below, true).empty();
}

void add_folder(const fs::path& folder, std::vector<Entry>& entries) {
  const std::size_t earlier = entries.size();
  std::error_code error;
  for (fs::recursive_directory_iterator
           item(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && item != end; item.increment(error)) {
    const Entry entry{item->path(), item->path().lexically_relative(folder)};
    if (entry.path.filename().string().starts_with('.')) {
      item.disable_recursion_pending();
    } else if (item->is_directory()) {
      continue;
    } else if (is_sql(entry.path)) {
      entries.push_back(entry);
    } else if (is_code(entry)) {
      throw InputError(entry.path.string() +
                       " is a migration that is not a .sql file, so only its tool can run it. Use "
                       "`check --migrate-with`, or for a set-up, a dump of the migrated store.");
    }
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  if (entries.size() == earlier) {
    throw InputError(folder.string() +
                     ": the folder has no .sql file to run. Migrations in code need "
                     "`check --migrate-with`.");
  }
  std::sort(entries.begin() + static_cast<std::ptrdiff_t>(earlier), entries.end(),
            [](const Entry& one, const Entry& other) { return one.path < other.path; });
}

std::vector<fs::path> configs_of(const Convention& convention, const Entry& entry) {
  std::vector<fs::path> found;
  const std::string path = entry.path.string();
  const fs::path folder = fs::absolute(path.substr(0, path.size() - entry.below.size()) + ".");
  for (const std::string_view name : convention.config_files) {
    for (const fs::path& config : {folder / name, folder / ".." / name}) {
      if (std::error_code unknown; exists(config, unknown))
        found.push_back(config.lexically_normal());
    }
  }
  return found;
}

const Convention& convention_of(const std::vector<Entry>& entries) {
  const Entry* marked = nullptr;
  for (const Entry& entry : entries) {
    if (marked && entry.marked_by && entry.marked_by != marked->marked_by) {
      throw InputError(fmt::format("{} is written for {}, and {} for {}", marked->path.string(),
                                   marked->marked_by->name, entry.path.string(),
                                   entry.marked_by->name));
    }
    if (entry.marked_by) marked = &entry;
  }
  if (marked) return *marked->marked_by;
  for (const bool by_config : {true, false}) {
    for (const Convention& convention : conventions()) {
      const auto is_its_own = [&](const Entry& entry) {
        if (by_config) return fits(entry, convention) && !configs_of(convention, entry).empty();
        // Two tools have a down.sql.
        return convention.names_tell &&
               (match_path(entry, convention, convention.up_file) ||
                (entry.path.filename() != "down.sql" && fits(entry, convention)));
      };
      if (std::ranges::any_of(entries, is_its_own)) return convention;
    }
  }
  return conventions().front();
}

void refuse_unfollowed_settings(const Convention& convention, const Entry& entry) {
  for (const fs::path& config : configs_of(convention, entry)) {
    if (!has_setting(config, convention, convention.unfollowed_setting)) continue;
    throw InputError(fmt::format(
        "{} changes which statements share a transaction. Say how the files run with --convention. "
        "{}",
        config.string(), kUseTheTool));
  }
}

void refuse_skipped(const Entry& entry, const Convention& convention) {
  if (entry.was_named || (entry.fits && (entry.marked_by || !convention.up_line))) return;
  throw InputError(fmt::format(
      "{} would not run {} as a migration, since {}. Mend or move the file, or name another "
      "--convention. {}",
      convention.name, entry.path.string(),
      entry.fits ? "it has no comment that starts the way up" : "its name or place does not fit",
      kUseTheTool));
}

void refuse_unknown_order(const std::vector<Entry>& entries, const Convention& convention) {
  const bool is_plain = &convention == &conventions().front();
  for (std::size_t at = 1; at < entries.size() && !convention.allows_ties; ++at) {
    const Entry& entry = entries[at];
    if (entry.version.empty() ? !is_plain : entry.version != entries[at - 1].version) continue;
    throw InputError(fmt::format(
        "{} and {} {}, so their order is not known. Give each file by itself, in order. {}",
        entries[at - 1].path.string(), entry.path.string(),
        entry.version.empty() ? "do not both have a version" : "have the same version",
        kUseTheTool));
  }
}

void put_in_order(std::vector<Entry>& entries, const Convention& convention, Direction direction) {
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tuple(entry.version.empty(), entry.version, entry.path.filename(), entry.path);
  });
  refuse_unknown_order(entries, convention);
  if (direction == Direction::down) std::ranges::reverse(entries);
}

// Of one folder: those of this direction, in order.
void choose(std::vector<Entry>& entries, const Convention& convention, Direction direction) {
  const std::string first = entries.front().path.parent_path();
  std::erase_if(entries, [&](const Entry& entry) {
    return convention.match(convention.other_file, entry.below).has_value();
  });
  for (const Entry& entry : entries) refuse_skipped(entry, convention);
  // A folder of rollbacks alone need not mark them.
  const bool wants_undo =
      direction == Direction::down && std::ranges::any_of(entries, &Entry::undoes);
  std::erase_if(entries, [&](const Entry& entry) {
    const bool lacks_down_part =
        direction == Direction::down && convention.down_line && !entry.marked_by;
    return entry.undoes != wants_undo || lacks_down_part;
  });
  if (entries.empty()) throw InputError(first + ": the folder has no .sql file to run");
  put_in_order(entries, convention, direction);
}

// Files that the user named are sorted only where that leaves no doubt.
bool all_have_a_place(std::vector<Entry> entries, const Convention& convention) {
  const bool is_plain = &convention == &conventions().front();
  std::ranges::sort(entries, {}, &Entry::version);
  const bool has_tie = std::ranges::adjacent_find(entries, {}, &Entry::version) != entries.end();
  return (!has_tie || convention.names_tell) && std::ranges::all_of(entries, [&](const Entry& one) {
           return one.fits && !(is_plain && one.version.empty());
         });
}

}  // namespace

std::vector<MigrationPath> in_running_order(const std::vector<std::string>& paths,
                                            Direction direction, const Convention* convention) {
  std::vector<std::vector<Entry>> given;
  std::vector<Entry> all;
  for (const fs::path path : paths) {
    std::vector<Entry>& entries = given.emplace_back();
    if (std::error_code unknown; is_directory(path, unknown)) {
      add_folder(path, entries);
    } else {
      entries.push_back({path, path.filename(), true});
    }
    for (Entry& entry : entries) entry.marked_by = marking(entry.path);
    all.insert(all.end(), entries.begin(), entries.end());
  }
  if (!convention) {
    convention = &convention_of(all);
    refuse_unfollowed_settings(*convention, all.front());
  }
  all.clear();
  for (std::vector<Entry>& entries : given) {
    for (Entry& entry : entries) {
      if (entry.marked_by && entry.marked_by->down_line && entry.marked_by != convention) {
        throw InputError(fmt::format("{} is written for {}, and its way down would run too",
                                     entry.path.string(), entry.marked_by->name));
      }
      place(entry, *convention);
    }
    if (!entries.front().was_named) choose(entries, *convention, direction);
    all.insert(all.end(), entries.begin(), entries.end());
  }
  // A glob, or a list of a commit's new files, names both ways.
  const auto goes_the_other_way = [&](const Entry& entry) {
    return entry.was_named && entry.undoes != (direction == Direction::down);
  };
  if (std::ranges::any_of(all, &Entry::undoes) && !std::ranges::all_of(all, &Entry::undoes) &&
      (direction == Direction::up || convention->names_tell)) {
    std::erase_if(all, goes_the_other_way);
  }
  if (paths.size() > 1 && all_have_a_place(all, *convention))
    put_in_order(all, *convention, direction);
  std::vector<MigrationPath> ordered;
  ordered.reserve(all.size());
  for (const Entry& entry : all) ordered.push_back({entry.path, convention});
  return ordered;
}

std::vector<MigrationPath> set_up_files(const std::string& path, const Convention* convention) {
  if (is_dump_archive(path)) return {{.path = path, .pg_restore = "pg_restore"}};
  if (std::error_code unknown; fs::exists(fs::path(path) / "PG_VERSION", unknown))
    throw InputError(path + ": is a server's data folder. Give it as --from-backup");
  if (std::error_code unknown; fs::is_directory(path, unknown))
    return in_running_order({path}, Direction::up, convention);
  const Convention* marked = marking(path);
  return {{path, marked ? marked : &conventions().front()}};
}

bool has_setting(const fs::path& file, const Convention& convention, Convention::Pattern pattern) {
  constexpr std::size_t kMostBytes = 1'000'000;
  if (std::error_code unknown; !pattern || !is_regular_file(file, unknown)) return false;
  std::istringstream lines(read_small_file(file, kMostBytes));
  for (std::string line; std::getline(lines, line);) {
    if (convention.match(pattern, trimmed(line))) return true;
  }
  return false;
}

}  // namespace headroom
