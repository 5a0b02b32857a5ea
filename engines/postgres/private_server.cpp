#include "engines/postgres/private_server.h"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <utility>

#include <fmt/core.h>
#include <libpq-fe.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engines/common/process.h"
#include "engines/common/scratch.h"
#include "engines/postgres/backup.h"
#include "engines/postgres/locale.h"
#include "engines/postgres/programs.h"
#include "model/error.h"

namespace headroom::postgres {
namespace {

namespace fs = std::filesystem;

enum Request : char { kCreateCluster, kOpenBackup, kStart, kStop, kPause, kResume };

std::string setting_line(const std::string& name, const std::string& value) {
  std::string line = name + " = '";
  for (const char letter : value) line.append(letter == '\'' || letter == '\\' ? 2 : 1, letter);
  return line + "'\n";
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

// The server's processes. Lives in the guardian, whose children they are.
struct Postmaster {
  fs::path programs;
  fs::path folder;
  std::optional<engines::Account> account;
  std::vector<std::string> locale_flags;
  Conninfo conninfo;
  pid_t pid = 0;

  engines::Command command(const char* program, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), programs / program);
    return {.arguments = std::move(arguments), .log = folder / "log", .account = account};
  }
  std::string data() const { return folder / "data"; }
  std::string config() const { return "--config-file=" + (folder / "postgresql.conf").string(); }

  void create_cluster() const {
    std::vector<std::string> arguments{"-D",
                                       data(),
                                       "--no-sync",
                                       "--encoding=UTF8",
                                       "--auth=scram-sha-256",
                                       "--username=" + conninfo.at("user"),
                                       "--pwfile=" + (folder / "password").string()};
    std::ranges::copy(locale_flags, std::back_inserter(arguments));
    engines::run_to_end(command("initdb", std::move(arguments)));
  }

  // Single-user mode recovers the copy, and needs no login to give us one.
  void open_backup() const {
    engines::Command single =
        command("postgres", {"--single", "-D", data(), config(), "template1"});
    single.input = folder / "login.sql";
    engines::run_to_end(single);
  }

  int version() const {
    int major = 0;
    std::ifstream(folder / "data/PG_VERSION") >> major;
    return major;
  }

  void start() {
    fs::resize_file(folder / "log", 0);
    engines::Command serve = command("postgres", {"-D", data(), config()});
    // Before 15, the postmaster connects to its own collector of statistics. It runs no SQL.
    serve.connections =
        version() < 15 ? engines::Connections::refused_to_children : engines::Connections::refused;
    pid = engines::spawn(serve);
    const std::string address = to_string(conninfo) + "connect_timeout=2";
    if (!engines::becomes_ready(pid, [&] { return PQping(address.c_str()) == PQPING_OK; })) {
      throw MeasureError("the private server did not start:\n" +
                         engines::end_of_log(folder / "log"));
    }
  }

  void signal_all(int signal) const {
    if (pid == 0) return;
    kill(pid, signal);
    for (const pid_t child : engines::children_of(pid)) kill(child, signal);
  }

  // SIGINT is a fast shutdown and SIGQUIT an immediate one.
  void stop(int signal) {
    if (pid == 0) return;
    signal_all(SIGCONT);
    kill(pid, signal);
    waitpid(std::exchange(pid, 0), nullptr, 0);
  }

  void serve(char request) {
    if (request == kCreateCluster) create_cluster();
    if (request == kOpenBackup) open_backup();
    if (request == kStart) start();
    if (request == kStop) stop(SIGINT);
    if (request == kPause) signal_all(SIGSTOP);
    if (request == kResume) signal_all(SIGCONT);
  }
};

}  // namespace

PrivateServer::PrivateServer(const PrivateServerOptions& options, const std::stop_token& stop) {
  const bool from_backup = !options.backup.empty();
  Postmaster server{
      .programs = find_programs(options.programs, from_backup ? check_backup(options.backup) : ""),
      .account = engines::server_account("postgres"),
      .locale_flags = initdb_flags_for(options.locale)};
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
  server.conninfo = conninfo_;
  server.folder = engines::make_folder(server.account);
  guardian_ = std::make_unique<engines::Guardian>([&](char request) { server.serve(request); },
                                                  [&] {
                                                    server.stop(SIGQUIT);
                                                    fs::remove_all(server.folder);
                                                  });

  const auto write = [&](const char* name, const std::string& text) {
    engines::write_for(server.account, server.folder / name, text);
  };
  write("postgresql.conf", configuration(options, server.folder, conninfo_["port"]));
  write("pg_hba.conf", fmt::format("host all {} 127.0.0.1/32 scram-sha-256\n", conninfo_["user"]));
  if (from_backup) {
    write("login.sql", fmt::format("CREATE ROLE {} SUPERUSER LOGIN PASSWORD '{}';\n",
                                   conninfo_["user"], conninfo_["password"]));
    copy_backup(options.backup, server.data(), server.account, stop);
  } else {
    write("password", conninfo_["password"]);
  }
  engines::hand_over(server.folder, server.account);
  guardian_->ask(from_backup ? kOpenBackup : kCreateCluster);
  try {
    guardian_->ask(kStart);
  } catch (const MeasureError& error) {
    if (options.settings.empty()) throw;
    throw InputError(fmt::format("check --server-setting, since {}", error.what()));
  }
}

void PrivateServer::restart() {
  guardian_->ask(kStop);
  guardian_->ask(kStart);
}

void PrivateServer::pause() { guardian_->ask(kPause); }
void PrivateServer::resume() { guardian_->ask(kResume); }

}  // namespace headroom::postgres
