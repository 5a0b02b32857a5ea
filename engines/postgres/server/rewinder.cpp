#include "engines/postgres/server/rewinder.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "base/error.h"
#include "base/scanning.h"
#include "engines/common/scratch.h"
#include "engines/postgres/server/backup.h"

namespace headroom::postgres {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargeFileBytes = 1 << 20;
constexpr std::size_t kMostPatches = 8192;  // of one file; past that it gets a new pristine copy

// Its name among ChangedPages. Empty unless it is a main fork whose changes go through the WAL.
std::string logged_name(const fs::path& file) {
  const std::string name = file.filename();
  const std::string database = file.parent_path().filename();
  if (name.find_first_not_of("0123456789.") != std::string::npos ||
      !std::ranges::all_of(database, is_digit))
    return "";
  return fs::exists(file.parent_path() / (file.stem().string() + "_init")) ? ""
                                                                           : database + "/" + name;
}

// What lies past the file's end reads as zeros, as a page that was never written.
std::string page_of(std::ifstream& file, std::uint64_t page, std::uint64_t bytes) {
  std::string text(bytes, '\0');
  file.clear();
  file.seekg(static_cast<std::streamoff>(page * bytes))
      .read(text.data(), static_cast<std::streamsize>(bytes));
  return text;
}

auto as_measure_error(const auto& action) try {
  return action();
} catch (const fs::filesystem_error& error) {
  throw MeasureError(fmt::format("could not reset the store: {}: {}", error.path1().string(),
                                 error.code().message()));
}

}  // namespace

struct Rewinder::Pristine {
  Pristine(fs::path its_path, bool ours)
      : path(std::move(its_path)), is_ours(ours), written(fs::last_write_time(path)) {}
  ~Pristine() {
    std::error_code gone;
    if (is_ours) fs::remove(path, gone);
  }
  Pristine(const Pristine&) = delete;
  Pristine& operator=(const Pristine&) = delete;

  fs::path path;
  bool is_ours;
  fs::file_time_type written;
};

struct Rewinder::Version {
  std::shared_ptr<const Pristine> pristine;
  std::uintmax_t bytes = 0;
  std::map<std::uint64_t, std::shared_ptr<const std::string>> patches;
};

struct Rewinder::State {
  Files files;
  WalPlace checkpoint;
};

Rewinder::Rewinder(engines::ServerProcess& server, Places places)
    : server_(server), places_(std::move(places)) {}
Rewinder::~Rewinder() = default;

void Rewinder::note_as(const std::string& name, std::shared_ptr<const Version> version) {
  const fs::path path = places_.data / name;
  working_[name] = {std::move(version), fs::last_write_time(path), fs::file_size(path)};
}

void Rewinder::rest_on(const fs::path& backup) {
  as_measure_error([&] {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(places_.data)) {
      const fs::path name = entry.path().lexically_relative(places_.data);
      if (entry.is_regular_file())
        note_as(name, std::make_shared<Version>(
                          Version{std::make_shared<Pristine>(fs::absolute(backup / name), false),
                                  entry.file_size()}));
    }
  });
  // "0/2000028 (file 000000010000000000000002)"
  const std::string start = label_of_backup(backup)["START WAL LOCATION"];
  if (!start.empty())
    wal_start_ = {start.substr(0, start.find(' ')), std::string(between(start, "(file ", ")"))};
}

// Afterwards working_ has every file, with what has changed in it.
void Rewinder::stop() {
  server_.stop();
  cluster_ = state_of_cluster(places_.programs, places_.data);
  std::optional<ChangedPages> pages =
      wal_start_ ? pages_changed(places_.programs, places_.data, *wal_start_, cluster_)
                 : std::nullopt;
  std::map<std::string, Working> found;
  folders_.clear();
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(places_.data)) {
    const std::string name = entry.path().lexically_relative(places_.data);
    if (entry.is_directory()) {
      folders_.insert(name);
      continue;
    }
    Working& file = found[name] = std::move(working_[name]);
    if (file.version && file.written == entry.last_write_time() && file.bytes == entry.file_size())
      continue;
    const std::string logged =
        pages && file.bytes >= kLargeFileBytes ? logged_name(entry.path()) : "";
    file.is_changed = true;
    file.is_lost |= logged.empty();
    if (!logged.empty()) file.changed_pages.merge((*pages)[logged]);
    file.written = entry.last_write_time();
    file.bytes = entry.file_size();
  }
  working_ = std::move(found);
}

std::shared_ptr<const Rewinder::Version> Rewinder::version_of(const std::string& name,
                                                              const Working& file) {
  if (!file.is_changed) return file.version;
  if (file.is_lost || file.changed_pages.size() + file.version->patches.size() > kMostPatches) {
    const fs::path copy = places_.copies / std::to_string(++copies_made_);
    engines::clone_file(places_.data / name, copy);
    return std::make_shared<Version>(Version{std::make_shared<Pristine>(copy, true), file.bytes});
  }
  Version version{file.version->pristine, file.bytes, file.version->patches};
  std::ifstream bytes(places_.data / name, std::ios::binary);
  for (const std::uint64_t page : file.changed_pages)
    version.patches[page] =
        std::make_shared<std::string>(page_of(bytes, page, cluster_.page_bytes));
  return std::make_shared<Version>(std::move(version));
}

void Rewinder::save(State& state) {
  const std::string segment = "pg_wal/" + cluster_.checkpoint.segment;
  // The checkpoint's record may go on in the next segment.
  const auto next_segment = working_.upper_bound(segment);
  Files files;
  for (const std::string& folder : folders_) files[folder];
  for (auto entry = working_.begin(); entry != working_.end(); ++entry) {
    const auto& [name, file] = *entry;
    const bool is_old_wal = name.starts_with("pg_wal/") && name != segment && entry != next_segment;
    // A clone's counters start at zero. A file that was only left in place is another state's.
    if (is_old_wal || name.starts_with("pg_stat/") ||
        (!file.is_changed && !state.files.empty() && !state.files.contains(name)))
      continue;
    note_as(name, files[name] = version_of(name, file));
  }
  state = {std::move(files), cluster_.checkpoint};
}

// The server gives a new relation no file name that is taken, so another state's large file can
// stay, and need not be copied again when that state comes back.
bool Rewinder::is_kept(const std::string& name, const Working& file) {
  if (file.bytes < kLargeFileBytes || file.is_lost || logged_name(places_.data / name).empty())
    return false;
  return std::ranges::any_of(states_, [&](const std::weak_ptr<State>& weak) {
    const Handle state = weak.lock();
    return state && state->files.contains(name) &&
           state->files.at(name)->pristine == file.version->pristine;
  });
}

void Rewinder::restore_file(const std::string& name,
                            const std::shared_ptr<const Version>& version) {
  const fs::path path = places_.data / name;
  const Pristine& pristine = *version->pristine;
  const auto found = working_.find(name);
  if (found != working_.end() && found->second.version == version && !found->second.is_changed)
    return;
  if (fs::last_write_time(pristine.path) != pristine.written)
    throw MeasureError(pristine.path.string() + " has changed during the run");
  std::set<std::uint64_t> pages;
  if (found == working_.end() || found->second.is_lost ||
      found->second.version->pristine != version->pristine) {
    engines::clone_file(pristine.path, path);
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    engines::hand_over(path, places_.account);
  } else {
    const Working& file = found->second;
    pages = file.changed_pages;
    for (const auto& [page, text] : file.version->patches) pages.insert(page);
    for (std::uint64_t page = file.bytes / cluster_.page_bytes;
         page * cluster_.page_bytes < version->bytes; ++page)
      pages.insert(page);
  }
  for (const auto& [page, text] : version->patches) pages.insert(page);
  std::ifstream source(pristine.path, std::ios::binary);
  std::fstream target(path, std::ios::binary | std::ios::in | std::ios::out);
  for (const std::uint64_t page : pages) {
    if (page * cluster_.page_bytes >= version->bytes) break;
    const auto patch = version->patches.find(page);
    target.seekp(static_cast<std::streamoff>(page * cluster_.page_bytes))
        << (patch == version->patches.end() ? page_of(source, page, cluster_.page_bytes)
                                            : *patch->second);
  }
  target.close();
  if (!target)
    throw fs::filesystem_error("", path, std::error_code(errno, std::generic_category()));
  fs::resize_file(path, version->bytes);
  note_as(name, version);
}

void Rewinder::restore(const State& state) {
  std::erase_if(states_, std::mem_fn(&std::weak_ptr<State>::expired));
  std::erase_if(working_, [&](const auto& entry) {
    return !state.files.contains(entry.first) && !is_kept(entry.first, entry.second) &&
           fs::remove(places_.data / entry.first);
  });
  for (const std::string& folder : std::vector(folders_.rbegin(), folders_.rend())) {
    std::error_code not_empty;
    if (!state.files.contains(folder)) fs::remove(places_.data / folder, not_empty);
  }
  for (const auto& [name, version] : state.files) {
    if (version) {
      restore_file(name, version);
    } else if (fs::create_directory(places_.data / name)) {
      fs::permissions(places_.data / name, fs::perms::owner_all);
      engines::hand_over(places_.data / name, places_.account);
    }
  }
  wal_start_ = state.checkpoint;
}

Rewinder::Handle Rewinder::begin() {
  const std::scoped_lock lock(mutex_);
  auto state = std::make_shared<State>();
  states_.push_back(state);
  as_measure_error([&] {
    fs::create_directory(places_.copies);
    stop();
    save(*state);
    restore(*state);
  });
  server_.start();
  mounted_ = state;
  return state;
}

Rewinder::Handle Rewinder::branch(const Handle& parent) {
  const std::scoped_lock lock(mutex_);
  auto child = std::make_shared<State>(*parent);
  states_.push_back(child);
  if (mounted_.lock() != parent) return child;
  as_measure_error([&] {
    stop();
    save(*parent);
    restore(*child = *parent);
  });
  server_.start();
  mounted_ = child;
  return child;
}

void Rewinder::mount(const Handle& state) {
  const std::scoped_lock lock(mutex_);
  const Handle last = mounted_.lock();
  if (last == state) return;
  as_measure_error([&] {
    stop();
    if (last) save(*last);
    restore(*state);
  });
  server_.start();
  mounted_ = state;
}

}  // namespace headroom::postgres
