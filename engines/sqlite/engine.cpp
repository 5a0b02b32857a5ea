#include "engines/sqlite/engine.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cstring>

#include <fmt/core.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/text.h"
#include "db/native_access.h"
#include "engines/common/guardian.h"
#include "engines/odbc/drivers.h"
#include "engines/sqlite/ddl.h"
#include "engines/sqlite/files.h"
#include "engines/sqlite/probes/migration.h"
#include "engines/sqlite/probes/probe_connection.h"
#include "engines/sqlite/probes/probes.h"

namespace headroom::sqlite {
namespace {

namespace fs = std::filesystem;

// These belong to the file, and take effect in this order while it is empty.
constexpr std::array kOfTheFile{"page_size", "auto_vacuum", "journal_mode"};
constexpr std::array kOfTheSession{"synchronous",  "cache_size",         "cache_spill",
                                   "foreign_keys", "wal_autocheckpoint", "journal_size_limit",
                                   "temp_store",   "automatic_index",    "secure_delete"};

void check_setting(const std::string& name, const std::string& value) {
  std::vector<std::string> known(kOfTheFile.begin(), kOfTheFile.end());
  known.insert(known.end(), kOfTheSession.begin(), kOfTheSession.end());
  if (std::ranges::count(known, name) == 0) {
    throw InputError(fmt::format("--server-setting: SQLite takes the pragmas {}, and not '{}'",
                                 joined(known), name));
  }
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '-'; };
  if (value.empty() || !std::ranges::all_of(value, is_plain))
    throw InputError(fmt::format("the pragma {} takes a word or a number, not '{}'", name, value));
}

// The folder that holds our files.
class Place {
 public:
  Place(const fs::path& parent, std::string driver, Options options, bool is_private)
      : driver_(std::move(driver)), options_(std::move(options)), is_private_(is_private) {
    for (const auto& [name, value] : options_.settings) check_setting(name, value);
    std::string name = fs::absolute(parent) / "headroom-XXXXXX";
    if (!mkdtemp(name.data())) {
      throw MeasureError(
          fmt::format("could not make a folder in {}: {}", parent.string(), std::strerror(errno)));
    }
    folder_ = name;
    guardian_.emplace([](char) {}, [this] { fs::remove_all(folder_); });
  }

  const fs::path& folder() const { return folder_; }
  const Options& options() const { return options_; }
  bool is_private() const { return is_private_; }

  // As the load opens it. The driver would make commits less durable than SQLite does.
  Opening new_file() {
    Opening opening{.driver = driver_,
                    .file = folder_ / fmt::format("store-{}.db", ++files_),
                    .pragmas = {{"synchronous", "full"}, {"foreign_keys", "on"}},
                    .ledger = std::make_shared<Ledger>(),
                    .counts_statements = true};
    for (const auto& [name, value] : options_.settings) {
      if (std::ranges::count(kOfTheSession, name) > 0) opening.pragmas[name] = value;
    }
    return opening;
  }

 private:
  std::string driver_;
  Options options_;
  bool is_private_;
  fs::path folder_;
  std::atomic<int> files_ = 0;
  std::optional<engines::Guardian> guardian_;
};

class SqliteDatabase final : public db::Database, public db::NativeAccess {
 public:
  explicit SqliteDatabase(Place& place) : place_(place), opening_(place.new_file()) {}

  ~SqliteDatabase() override {
    opening_.ledger->note_drop();
    remove_store(opening_.file);
  }

  void initialise() {
    const Options& options = place_.options();
    if (!options.backup.empty()) back_up_store(options.backup, opening_.file);
    ProbeConnection reader(opening_);
    for (const std::string name : kOfTheFile) {
      if (options.settings.contains(name))
        reader.rows(fmt::format("PRAGMA {} = {}", name, options.settings.at(name)));
    }
  }

  db::Connected connect(const db::SessionOptions& options) override {
    return sqlite::connect(opening_, options);
  }

  // Files of SQL run as in the sqlite3 shell, which enforces no foreign key, and need not be safe.
  db::Connected connect_natively(const db::SessionOptions& options) override {
    Opening opening = opening_;
    opening.pragmas = {{"synchronous", "off"}};
    opening.counts_statements = false;
    return sqlite::connect(opening, options);
  }

  std::unique_ptr<db::Probes> probes() override {
    return make_probes(opening_, place_.is_private());
  }

  std::shared_ptr<db::MigrationProbes> migration_probes() override {
    return make_migration_probes(opening_);
  }

  std::unique_ptr<db::Database> clone() override {
    auto copy = std::make_unique<SqliteDatabase>(place_);
    copy_store(opening_.file, copy->opening_.file);
    return copy;
  }

  void checkpoint() override {
    // Where a reader holds the log back, it stays as it is.
    const auto session = connect_natively({.lock_timeout = std::chrono::milliseconds(20)}).session;
    if (session)
      session->run("PRAGMA synchronous = full; PRAGMA wal_checkpoint(TRUNCATE)", {},
                   db::Fetch::count);
  }

 private:
  Place& place_;
  Opening opening_;
};

class SqliteEngine final : public db::Engine {
 public:
  SqliteEngine(const fs::path& parent, std::string driver, Options options, bool is_private)
      : place_(parent, std::move(driver), std::move(options), is_private) {}

  std::string_view name() const override { return "sqlite"; }
  db::Address address() const override { return {place_.folder()}; }
  bool embedded() const override { return true; }
  db::ServerControl* control() override { return nullptr; }

  // Each connection has the file open, and its journal.
  int free_connections() override {
    constexpr rlim_t kMost = 30'000;
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    return static_cast<int>(std::min(files.rlim_cur, kMost) / 3);
  }

  std::unique_ptr<db::Database> create_database() override {
    auto database = std::make_unique<SqliteDatabase>(place_);
    database->initialise();
    return database;
  }

  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return to_sql(change, catalog);
  }

  bool acknowledges_commit(std::string_view /*bytes*/) const override { return false; }

 private:
  Place place_;
};

}  // namespace

std::unique_ptr<db::Engine> start_private_engine(const Options& options) {
  if (!options.backup.empty()) mode_to_read(options.backup);
  std::error_code unusable;
  const fs::path parent = fs::temp_directory_path(unusable);
  if (unusable) throw MeasureError("TMPDIR does not name a folder");
  return std::make_unique<SqliteEngine>(parent, odbc::installed_driver(Dialect::sqlite), options,
                                        true);
}

std::unique_ptr<db::Engine> use_place(const odbc::ConnectionString& target) {
  const fs::path file = target.find(odbc::kDatabase).value_or("");
  if (file.empty()) throw InputError("--target: for SQLite, add Database=FILE or a folder");
  const fs::path parent = fs::is_directory(file) ? file : fs::absolute(file).parent_path();
  Options options;
  for (const auto& [pragma, keyword] : {std::pair{"synchronous", "SyncPragma"},
                                        {"journal_mode", "JournalMode"},
                                        {"foreign_keys", "FKSupport"}}) {
    if (const auto value = target.find({keyword})) options.settings[pragma] = *value;
  }
  return std::make_unique<SqliteEngine>(parent, target.find(odbc::kDriver).value_or(""), options,
                                        false);
}

}  // namespace headroom::sqlite
