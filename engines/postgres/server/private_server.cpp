#include "engines/postgres/server/private_server.h"

#include <algorithm>
#include <csignal>
#include <fstream>

#include <fmt/core.h>
#include <libpq-fe.h>
#include <unistd.h>

#include "base/error.h"
#include "engines/common/process.h"
#include "engines/common/scratch.h"
#include "engines/postgres/roles.h"
#include "engines/postgres/server/backup.h"
#include "engines/postgres/server/locale.h"
#include "engines/postgres/server/programs.h"
#include "sql/quote.h"

namespace headroom::postgres {
namespace {

namespace fs = std::filesystem;

constexpr double kRoomForChanges = 0.25;  // of a store: its candidate indexes and its WAL
// A new index is not written to the WAL as well. A run that outgrows what is kept of that costs a
// copy of each file that it changed.
constexpr const char* kForRewinding =
    "wal_log_hints = on\nwal_level = minimal\nwal_keep_size = 2GB\n";

std::string setting_line(const std::string& name, const std::string& value) {
  // The file escapes as MariaDB's strings do.
  return name + " = " + sql_string(value, Dialect::mariadb) + "\n";
}

// Later lines win, so the user's settings override our defaults but not what keeps the server
// private.
std::string configuration(const PrivateServerOptions& options, const fs::path& folder,
                          const std::string& port) {
  std::string text = fmt::format(
      "max_connections = {}\nautovacuum = {}\nautovacuum_naptime = 5s\n"
      "track_io_timing = on\ntrack_activity_query_size = 4096\n"
      "log_min_messages = log\nlog_min_error_statement = panic\nlog_checkpoints = off\n",
      std::max(100, options.connections + 20), options.autovacuum ? "on" : "off");
  if (!options.config.empty()) text += planner_settings_in(options.config);
  if (!options.backup.empty()) {
    if (options.config.empty()) text += planner_settings_in(options.backup / "postgresql.conf");
    text += planner_settings_in(options.backup / "postgresql.auto.conf") +
            "max_prepared_transactions = 200\nallow_in_place_tablespaces = on\n";
  }
  for (const auto& [name, value] : options.settings) text += setting_line(name, value);
  return text + setting_line("hba_file", folder / "pg_hba.conf") + setting_line("port", port) +
         "listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
         "shared_preload_libraries = 'pg_stat_statements'\npg_stat_statements.track = all\n"
         "archive_mode = off\nmax_wal_senders = 0\nmax_logical_replication_workers = 0\n";
}

int major_version_in(const fs::path& data) {
  int major = 0;
  std::ifstream(data / "PG_VERSION") >> major;
  return major;
}

fs::path programs_for(const PrivateServerOptions& options) {
  return find_programs(options.programs,
                       options.backup.empty() ? "" : check_backup(options.backup));
}

}  // namespace

PrivateServer::PrivateServer(const PrivateServerOptions& options, const std::stop_token& stop)
    : PrivateServer(options, programs_for(options), stop) {}

PrivateServer::PrivateServer(const PrivateServerOptions& options, const fs::path& programs,
                             const std::stop_token& stop)
    : ServerProcess("postgres"),
      in_place_bytes_(options.in_place_bytes),
      rewinder_(*this, {programs, folder() / "data", folder() / "pristine", account()}) {
  // Spelt out in full, so that no PG... variable of the user's can redirect or break it.
  conninfo_ = {{"host", "127.0.0.1"},
               {"hostaddr", "127.0.0.1"},
               {"port", std::to_string(engines::free_port())},
               {"dbname", "postgres"},
               {"user", "headroom_" + engines::random_token(6)},
               {"password", engines::random_token(32)},
               {"options", ""},
               {"sslmode", "prefer"},
               {"gssencmode", "disable"},
               {"channel_binding", "prefer"},
               {"target_session_attrs", "any"}};
  const bool from_backup = !options.backup.empty();
  const fs::path data = folder() / "data";
  const std::string config = "--config-file=" + (folder() / "postgresql.conf").string();
  engines::Command prepare = command(
      {programs / "initdb", "-D", data, "--no-sync", "--encoding=UTF8", "--auth=scram-sha-256",
       "--username=" + conninfo_["user"], "--pwfile=" + (folder() / "password").string()});
  std::ranges::copy(initdb_flags_for(options.locale), std::back_inserter(prepare.arguments));
  if (from_backup) {
    // Single-user mode recovers the copy, and needs no login to give us one.
    prepare.arguments = {programs / "postgres", "--single", "-D", data, config, "template1"};
    prepare.input = folder() / "login.sql";
  }
  const auto serve = [&] {
    engines::Command server = command({programs / "postgres", "-D", data, config});
    // Before 15, the postmaster connects to its own collector of statistics. It runs no SQL.
    if (major_version_in(data) < 15) server.connections = engines::Connections::refused_to_children;
    return server;
  };
  const std::string address = to_string(conninfo_) + "connect_timeout=2";
  guard({.prepare = prepare,
         .serve = serve,
         .is_ready = [&] { return PQping(address.c_str()) == PQPING_OK; },
         .why_failed = [&] { return engines::end_of_log(log()); },
         .stop_signal = SIGINT,
         .kill_signal = SIGQUIT});

  const double backup_bytes = from_backup ? bytes_in_folder(options.backup) : 0;
  rests_on_backup_ = from_backup && is_large(backup_bytes);
  configuration_ = configuration(options, folder(), conninfo_["port"]);
  write("postgresql.conf", configuration_ + (rests_on_backup_ ? kForRewinding : ""));
  write("pg_hba.conf", fmt::format("host all {},+{} 127.0.0.1/32 scram-sha-256\n",
                                   conninfo_["user"], kLoginGroup));
  if (from_backup) {
    write("login.sql", fmt::format("CREATE ROLE {} SUPERUSER LOGIN PASSWORD '{}';\n",
                                   conninfo_["user"], conninfo_["password"]));
    const bool is_free = engines::shares_blocks(options.backup / "global" / "pg_control", folder());
    engines::require_space(
        backup_bytes * ((is_free ? 0 : 1) + (rests_on_backup_ ? kRoomForChanges : 2)),
        "the copy of the backup, with its trials,");
    copy_backup(options.backup, data, account(), stop);
    if (rests_on_backup_) rewinder_.rest_on(options.backup);
  } else {
    write("password", conninfo_["password"]);
  }
  launch(!options.settings.empty());
}

Rewinder::Handle PrivateServer::begin_rewinding() {
  if (!rests_on_backup_ && !engines::shares_blocks(folder() / "postgresql.conf", folder()))
    engines::require_space(bytes_in_folder(folder() / "data" / "base") * (1 + kRoomForChanges),
                           "a pristine copy of the store, with its trials,");
  write("postgresql.conf", configuration_ + kForRewinding);
  return rewinder_.begin();
}

}  // namespace headroom::postgres
