#include "engines/mariadb/private_server.h"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engines/common/scratch.h"
#include "engines/odbc/drivers.h"
#include "model/error.h"

namespace headroom::mariadb {
namespace {

namespace fs = std::filesystem;

enum Request : char { kInstall, kStart, kStop, kPause, kResume };

fs::path find_program(const char* name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(std::string(path ? path : "") + ":/usr/sbin:/usr/bin:/usr/libexec");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty() && access((fs::path(folder) / name).c_str(), X_OK) == 0) {
      return fs::absolute(folder) / name;
    }
  }
  throw MeasureError(fmt::format(
      "found no {} to start a MariaDB server. Install one (apt install mariadb-server), "
      "or use a running server with --target.",
      name));
}

// Later options win, so the user's settings override our defaults but not what keeps the server
// private, or lets us count.
std::vector<std::string> options_for(const PrivateServerOptions& given, const ServerFiles& files) {
  std::vector<std::string> options{
      fmt::format("--max-connections={}", std::max(151, given.connections + 30)),
      "--character-set-server=utf8mb4", "--innodb-buffer-pool-size=512M", "--max-allowed-packet=1G",
      "--innodb-buffer-pool-dump-at-shutdown=0",
      // Like PostgreSQL, read through the system's cache: each copy starts with no page in the
      // pool.
      "--innodb-flush-method=fsync"};
  for (const auto& [name, value] : given.settings)
    options.push_back(fmt::format("--{}={}", name, value));
  const std::string folder = files.data.parent_path();
  options.insert(options.end(),
                 {"--datadir=" + files.data.string(), "--tmpdir=" + folder, "--skip-name-resolve"});
  return options;
}

std::vector<std::string> serving_options(const ServerFiles& files, int port) {
  const fs::path folder = files.data.parent_path();
  return {
      "--bind-address=127.0.0.1", fmt::format("--port={}", port),
      "--socket=socket",  // in the data folder, whose full path may be too long for one
      "--pid-file=" + (folder / "pid").string(), "--init-file=" + (folder / "login.sql").string(),
      "--secure-file-priv=" + folder.string(), "--local-infile=0", "--skip-log-error",
      // Only the load's sessions lower their long_query_time.
      "--slow-query-log=1", "--log-output=FILE", "--slow-query-log-file=" + files.slow_log.string(),
      "--long-query-time=1000000", "--log-slow-verbosity=engine", "--log-slow-disabled-statements=",
      // Nothing but the counts of rows for each index.
      "--performance-schema=1", "--performance-schema-instrument=%=OFF",
      "--performance-schema-instrument=wait/io/table/sql/handler=COUNTED",
      "--performance-schema-digests-size=0", "--performance-schema-accounts-size=0",
      "--performance-schema-hosts-size=0", "--performance-schema-users-size=0"};
}

// The server's process. Lives in the guardian, whose child it is.
struct Daemon {
  engines::Command install;
  engines::Command serve;
  pid_t pid = 0;

  bool is_ready() const {
    std::stringstream log;
    log << std::ifstream(serve.log).rdbuf();
    return log.str().find("ready for connections") != std::string::npos;
  }

  void start() {
    fs::resize_file(serve.log, 0);
    pid = engines::spawn(serve);
    if (!engines::becomes_ready(pid, [&] { return is_ready(); })) {
      throw MeasureError("the private server did not start:\n" + errors());
    }
  }

  // Both programs go on to print much else.
  std::string errors() const {
    std::ifstream log(serve.log);
    for (std::string line; std::getline(log, line);) {
      const std::size_t mark = line.find("[ERROR] ");
      if (mark != std::string::npos) return "  " + line.substr(mark);
    }
    return engines::end_of_log(serve.log);
  }

  void create_files() const try { engines::run_to_end(install); } catch (const MeasureError&) {
    throw MeasureError("the private server did not start:\n" + errors());
  }

  void signal(int number) const {
    if (pid != 0) kill(pid, number);
  }

  void stop(int number) {
    signal(SIGCONT);
    signal(number);
    if (pid != 0) waitpid(std::exchange(pid, 0), nullptr, 0);
  }

  void handle(char request) {
    if (request == kInstall) create_files();
    if (request == kStart) start();
    if (request == kStop) stop(SIGTERM);
    if (request == kPause) signal(SIGSTOP);
    if (request == kResume) signal(SIGCONT);
  }
};

}  // namespace

PrivateServer::PrivateServer(const PrivateServerOptions& options) {
  const fs::path installer = find_program("mariadb-install-db");
  const fs::path server = find_program("mariadbd");
  const int port = engines::free_port();
  const std::string user = "headroom_" + engines::random_token(6);
  const std::string password = engines::random_token(32);
  connection_string_.set(odbc::kDriver, odbc::installed_driver(Dialect::mariadb))
      .set(odbc::kServer, "127.0.0.1")
      .set(odbc::kPort, std::to_string(port))
      .set(odbc::kUser, user)
      .set(odbc::kPassword, password);

  files_.owner = engines::server_account("mysql");
  const fs::path folder = engines::make_folder(files_.owner);
  files_.data = folder / "data";
  files_.slow_log = folder / "slow.log";
  const auto command = [&](const fs::path& program, const std::vector<std::string>& own) {
    std::vector<std::string> arguments{program, "--no-defaults"};
    std::ranges::copy(options_for(options, files_), std::back_inserter(arguments));
    std::ranges::copy(own, std::back_inserter(arguments));
    return engines::Command{.arguments = arguments, .log = folder / "log", .account = files_.owner};
  };
  Daemon daemon{command(installer, {"--skip-test-db", "--auth-root-authentication-method=socket"}),
                command(server, serving_options(files_, port))};
  daemon.serve.connections = engines::Connections::refused;
  guardian_ = std::make_unique<engines::Guardian>([&](char request) { daemon.handle(request); },
                                                  [&] {
                                                    daemon.stop(SIGKILL);
                                                    fs::remove_all(folder);
                                                  });

  engines::write_for(
      files_.owner, folder / "login.sql",
      fmt::format("GRANT ALL ON *.* TO '{}'@'127.0.0.1' IDENTIFIED BY '{}' WITH GRANT OPTION;\n",
                  user, password));
  engines::hand_over(folder, files_.owner);
  try {
    guardian_->ask(kInstall);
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

}  // namespace headroom::mariadb
