#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "loadgen/driver.h"
#include "loadgen/extra_passes.h"
#include "loadgen/faults/fault.h"
#include "sql/migrations/folder.h"

namespace headroom::loadgen {

// What surrounds the foreground load, whichever driver supplies that.
struct Surroundings {
  std::vector<MigrationPath> set_up;
  std::vector<MigrationPath> changes;  // --apply
  std::vector<MigrationPath> ageing;
  std::vector<BackgroundScript> backgrounds;
  Defines defines;
  Protocol protocol = Protocol::prepared;
  db::SessionOptions timeouts;
  Duration added_round_trip{};
  std::optional<double> bytes_per_second;
  std::vector<Fault> faults;
  std::uint64_t seed = 1;
  bool confined = false;  // the server is the user's: refuse SQL that reaches outside our database
  Dialect dialect{};
  std::string role;  // that the load runs as; empty for our own login
};

// A store and the load on it, which can be run again and again on copies.
class Workload {
 public:
  // Reads the files through. Throws InputError.
  Workload(std::unique_ptr<Driver> driver, Surroundings surroundings);

  const Description& description() const { return description_; }
  std::uint64_t seed() const { return surroundings_.seed; }
  Dialect dialect() const { return surroundings_.dialect; }

  // Where the engine lets it, and the user has named no role.
  void run_as_ordinary_role() {
    if (surroundings_.role.empty()) surroundings_.role = db::kOrdinaryRole;
  }

  // Fills an empty database, and has the server check the load's statements.
  // Without `with_changes`, those of --apply are left for apply_changes().
  void build_store(db::Database& database, const std::stop_token& stop, bool with_changes = true);
  bool has_changes() const { return !surroundings_.changes.empty(); }
  void apply_changes(db::Database& database, const std::stop_token& stop);
  // That check alone, for a store that was built otherwise. Throws InputError.
  void check_statements(db::Database& database);

  // Changes `database`. A stop request ends the run early, with the figures so far.
  Measured run(db::Engine& engine, db::Database& database, const Plan& plan,
               const Observer& observer, const std::stop_token& stop) const;

  // Of its scripts, the backgrounds that repeat, and `more`.
  std::unique_ptr<ExtraPasses> extra_passes(db::Database& database, std::vector<CheckedScript> more,
                                            const std::stop_token& stop) const;

  std::vector<ScriptText> script_texts() const;
  std::shared_ptr<Fidelity> compare(const Run& run) const { return driver_->compare(run); }

  // Runs `use` with options that reach the server as the load does, added delay included.
  void over_the_link(db::Engine& engine,
                     const std::function<void(const db::SessionOptions&)>& use) const;

 private:
  // Whether one was a pg_dump.
  bool run_files(const std::vector<MigrationPath>& files, db::Database& database,
                 const std::stop_token& stop) const;
  void admit_role(db::Database& database) const;
  db::SessionOptions session_for(const Plan& plan) const;

  std::unique_ptr<Driver> driver_;
  Surroundings surroundings_;
  Description description_;
};

}  // namespace headroom::loadgen
