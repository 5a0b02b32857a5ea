#include "engines/sqlserver/host.h"

#include <cstdio>
#include <thread>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "db/require.h"
#include "engines/sqlserver/migration.h"
#include "engines/sqlserver/probes.h"
#include "engines/sqlserver/server.h"
#include "sql/tsql.h"

namespace headroom::sqlserver {
namespace {

using tsql::identifier;
using tsql::literal;

constexpr int kOldestVersion =
    14;  // 2017, whose Query Store counts the log that a statement writes

void require_rights(const Row& standing) {
  const std::string login = identifier(standing.text("login_name"));
  std::vector<std::string> grants;
  if (!standing.flag("creates_databases")) {
    grants.push_back(fmt::format("ALTER SERVER ROLE dbcreator ADD MEMBER {};", login));
  }
  if (!standing.flag("adds_devices")) {
    grants.push_back(fmt::format("ALTER SERVER ROLE diskadmin ADD MEMBER {};", login));
  }
  if (!standing.flag("sees_server")) {
    grants.push_back(fmt::format("GRANT VIEW SERVER STATE TO {};", login));
  }
  if (grants.empty()) return;
  throw MeasureError(
      "the login may not create, copy and watch databases. Have an administrator "
      "run, in master: " +
      joined(grants, " "));
}

}  // namespace

class Host::Database final : public db::Database {
 public:
  Database(Host& host, std::string name) : host_(host), name_(std::move(name)) {}

  ~Database() override {
    try {
      if (is_backed_up_) host_.drop_backup(name_);
      host_.drop_database(name_);
    } catch (const MeasureError& error) {
      fmt::print(stderr, "headroom: {}\n", error.what());  // the guardian tries once more
    }
  }

  db::Connected connect(const db::SessionOptions& options) override {
    return host_.connect_(name_, options);
  }

  std::unique_ptr<db::Probes> probes() override {
    return make_probes([this] { return connect({}); });
  }

  std::unique_ptr<db::Database> clone() override {
    if (!is_backed_up_) host_.back_up(name_);
    is_backed_up_ = true;
    return std::make_unique<Database>(host_, host_.restore(name_));
  }

  // It concerns this database alone, so the server's other users do not feel it.
  void checkpoint() override { db::require(*db::open_session(*this), "checkpoint", "CHECKPOINT"); }

  std::shared_ptr<db::MigrationProbes> migration_probes() override {
    return make_migration_probes(host_.online_);
  }

 private:
  Host& host_;
  std::string name_;
  bool is_backed_up_ = false;
};

Host::Host(ConnectTo connect, std::string prefix)
    : connect_(std::move(connect)),
      master_([this] { return connect_("master", {}); }),
      prefix_(std::move(prefix)) {
  const Row standing = master_.ask("probe/standing").at(0);
  if (major_version(standing.text("product_version")) < kOldestVersion ||
      standing.text("data_path").empty()) {
    throw MeasureError(
        fmt::format("the server is {} {}. A load needs SQL Server 2017 or later, with disks of its "
                    "own; inspect "
                    "takes older ones.",
                    standing.text("edition"), standing.text("product_version")));
  }
  require_rights(standing);
  data_folder_ = standing.text("data_path");
  log_folder_ = standing.text("log_path");
  online_ = tsql::builds_indexes_online(standing.text("edition"));
}

void Host::run(std::string_view purpose, const std::string& sql) {
  db::require(master_.session(), purpose, sql);
}

int Host::free_connections() {
  return static_cast<int>(master_.ask("host/free_connections").at(0).count("free_connections"));
}

int Host::port() { return static_cast<int>(master_.ask("host/port").at(0).count("port")); }

std::unique_ptr<db::Database> Host::create_database() {
  const std::string name = next_name();
  run("create a database", fmt::format("CREATE DATABASE {};", identifier(name)));
  auto database = std::make_unique<Database>(*this, name);
  // Without the first the log would wait for backups; the second is on in Express.
  for (const char* option : {"RECOVERY SIMPLE", "AUTO_CLOSE OFF",
                             "QUERY_STORE = ON (OPERATION_MODE = READ_WRITE, QUERY_CAPTURE_MODE = "
                             "ALL, MAX_STORAGE_SIZE_MB = 1000)"}) {
    run("set up our database", fmt::format("ALTER DATABASE {} SET {};", identifier(name), option));
  }
  return database;
}

// To a named device, since only that has a documented way to delete its file.
void Host::back_up(const std::string& database) {
  run("add a backup device",
      fmt::format("EXECUTE sys.sp_addumpdevice 'disk', {}, {};", literal(database),
                  literal(data_folder_ + database + ".bak")));
  run("back up our database",
      fmt::format("BACKUP DATABASE {0} TO {0} WITH COPY_ONLY;", identifier(database)));
}

std::string Host::restore(const std::string& source) {
  std::string name = next_name();
  std::vector<std::string> moves;
  for (const Row& file : master_.ask("host/files", {source})) {
    const bool is_log = file.text("type_desc") == "LOG";
    const std::string path = fmt::format("{}{}_{}.{}", is_log ? log_folder_ : data_folder_, name,
                                         file.text("file_id"), is_log ? "ldf" : "mdf");
    moves.push_back(fmt::format("MOVE {} TO {}", literal(file.text("file_name")), literal(path)));
  }
  run("copy our database", fmt::format("RESTORE DATABASE {} FROM {} WITH {};", identifier(name),
                                       identifier(source), joined(moves)));
  return name;
}

void Host::drop_database(const std::string& name) {
  // This ends its sessions. It fails for one that is half restored, which has none.
  master_.session().run(
      fmt::format("ALTER DATABASE {} SET SINGLE_USER WITH ROLLBACK IMMEDIATE;", identifier(name)),
      {}, db::Fetch::count);
  run("drop our database " + name, fmt::format("DROP DATABASE IF EXISTS {};", identifier(name)));
}

void Host::drop_backup(const std::string& name) {
  run("delete our backup " + name,
      fmt::format("EXECUTE sys.sp_dropdevice {}, 'DELFILE';", literal(name)));
}

void Host::drop_all_of_ours() {
  master_.abandon();
  for (int look = 0; look < 600 && !master_.ask("host/still_working", {prefix_}).empty(); ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  for (const Row& row : master_.ask("host/databases", {prefix_})) {
    drop_database(row.name("database_name"));
  }
  for (const Row& row : master_.ask("host/devices", {prefix_}))
    drop_backup(row.name("device_name"));
}

}  // namespace headroom::sqlserver
