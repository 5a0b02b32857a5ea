#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engines/common/server_process.h"
#include "engines/postgres/server/wal_pages.h"

namespace headroom::postgres {

// Keeps many states of a server's files in the room of one, and changes between them at the cost of
// what differs. A large file is a pristine copy, which may be the user's backup, and the pages that
// the WAL has named since. That needs wal_log_hints, or a page that only got a hint would be
// missed. Throws MeasureError. Thread-safe.
class Rewinder {
 public:
  struct State;
  using Handle = std::shared_ptr<State>;

  struct Places {
    std::filesystem::path programs;
    std::filesystem::path data;
    std::filesystem::path copies;  // a new folder for the pristine ones
    std::optional<engines::Account> account;
  };

  Rewinder(engines::ServerProcess& server, Places places);
  ~Rewinder();

  // Call it once `data` is a copy of the backup, and before the server first starts.
  void rest_on(const std::filesystem::path& backup);

  // The files as they are now. Restarts the server.
  Handle begin();
  // A state that starts as `parent` is now.
  Handle branch(const Handle& parent);
  // Has the server run on that state, which ends every session unless it does already.
  void mount(const Handle& state);

 private:
  struct Pristine;
  struct Version;
  using Files = std::map<std::string, std::shared_ptr<const Version>>;  // null for a folder

  // A file of the data folder.
  struct Working {
    std::shared_ptr<const Version> version;  // that it was last made, or read, as
    std::filesystem::file_time_type written;
    std::uintmax_t bytes = 0;
    bool is_changed = false;
    bool is_lost = false;  // nothing tells which of its pages have changed
    std::set<std::uint64_t> changed_pages;
  };

  void stop();
  void save(State& state);
  void restore(const State& state);
  void restore_file(const std::string& name, const std::shared_ptr<const Version>& version);
  std::shared_ptr<const Version> version_of(const std::string& name, const Working& file);
  bool is_kept(const std::string& name, const Working& file);
  void note_as(const std::string& name, std::shared_ptr<const Version> version);

  engines::ServerProcess& server_;
  Places places_;
  std::mutex mutex_;
  std::map<std::string, Working> working_;
  std::set<std::string> folders_;
  std::optional<WalPlace> wal_start_;
  ClusterState cluster_;
  std::weak_ptr<State> mounted_;
  std::vector<std::weak_ptr<State>> states_;
  std::uint64_t copies_made_ = 0;
};

}  // namespace headroom::postgres
