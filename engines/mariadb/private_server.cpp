#include "engines/mariadb/private_server.h"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

#include "base/error.h"
#include "engines/common/scratch.h"
#include "engines/mariadb/flavour.h"
#include "engines/odbc/drivers.h"

namespace headroom::mariadb {
namespace {

namespace fs = std::filesystem;

// MariaDB's packages link its server as mysqld too.
bool is_program(const fs::path& file) {
  std::error_code absent;
  return access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file, absent) &&
         (file.filename() != "mysqld" || fs::canonical(file, absent).filename() != "mariadbd");
}

fs::path find_program(const char* name, std::string_view how_to_get_it) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(std::string(path ? path : "") + ":/usr/sbin:/usr/bin:/usr/libexec");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty() && is_program(fs::path(folder) / name)) return fs::absolute(folder) / name;
  }
  throw MeasureError(fmt::format(
      "found no {} to start a {}, or use a running server with --target.", name, how_to_get_it));
}

fs::path find_mysqld(const fs::path& given) {
  if (given.empty()) {
    return find_program("mysqld",
                        "MySQL server (MariaDB's link of that name does not count). Install MySQL "
                        "8, name its folder with --mysql-bin");
  }
  for (const fs::path& file : {given / "mysqld", given / "bin/mysqld", given / "sbin/mysqld"}) {
    if (is_program(file)) return fs::absolute(file);
  }
  throw InputError(fmt::format("--mysql-bin: {} holds no mysqld of MySQL's", given.string()));
}

// Later options win, so the user's settings override our defaults but not what keeps the server
// private, or lets us count.
std::vector<std::string> options_for(const PrivateServerOptions& given, const ServerFiles& files,
                                     const std::vector<std::string>& defaults) {
  std::vector<std::string> options{
      fmt::format("--max-connections={}", std::max(151, given.connections + 30)),
      "--character-set-server=utf8mb4", "--innodb-buffer-pool-size=512M", "--max-allowed-packet=1G",
      "--innodb-buffer-pool-dump-at-shutdown=0", "--performance-schema-digests-size=0",
      // Like PostgreSQL, read through the system's cache: each copy starts with no page in the
      // pool.
      "--innodb-flush-method=fsync"};
  options.insert(options.end(), defaults.begin(), defaults.end());
  for (const auto& [name, value] : given.settings)
    options.push_back(fmt::format("--{}={}", name, value));
  const std::string folder = files.data.parent_path();
  options.insert(options.end(),
                 {"--datadir=" + files.data.string(), "--tmpdir=" + folder, "--skip-name-resolve"});
  return options;
}

std::vector<std::string> serving_options(const ServerFiles& files, int port) {
  const fs::path folder = files.data.parent_path();
  return {"--bind-address=127.0.0.1", fmt::format("--port={}", port),
          "--socket=socket",  // in the data folder, whose full path may be too long for one
          "--pid-file=" + (folder / "pid").string(),
          "--init-file=" + (folder / "login.sql").string(), "--secure-file-priv=" + folder.string(),
          "--local-infile=0", "--skip-log-error",
          // Only the load's sessions lower their long_query_time.
          "--slow-query-log=1", "--log-output=FILE",
          "--slow-query-log-file=" + files.slow_log.string(), "--long-query-time=1000000",
          // Nothing but the counts of rows for each index.
          "--performance-schema=1", "--performance-schema-instrument=%=OFF",
          "--performance-schema-instrument=wait/io/table/sql/handler=COUNTED",
          "--performance-schema-accounts-size=0", "--performance-schema-hosts-size=0",
          "--performance-schema-users-size=0"};
}

// The first line of the log that has `mark`, from there on.
std::optional<std::string> line_with(const fs::path& log, std::string_view mark) {
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t at = line.find(mark); at != std::string::npos)
      return "  " + line.substr(at);
  }
  return std::nullopt;
}

}  // namespace

struct PrivateServer::Installed {
  fs::path installer;
  fs::path server;
  std::string driver;
  std::vector<std::string> defaults;  // which the user's settings override
  std::vector<std::string> installing;
  std::vector<std::string> serving;
  std::string closing_root;  // SQL, where that login starts without a password

  static Installed mariadb(const PrivateServerOptions& /*options*/) {
    constexpr std::string_view kHow = "MariaDB server. Install one (apt install mariadb-server)";
    return {.installer = find_program("mariadb-install-db", kHow),
            .server = find_program("mariadbd", kHow),
            .driver = odbc::installed_driver(Dialect::mariadb),
            .installing = {"--skip-test-db", "--auth-root-authentication-method=socket"},
            .serving = {"--log-slow-verbosity=engine", "--log-slow-disabled-statements="}};
  }

  static Installed mysql(const PrivateServerOptions& options) {
    const fs::path server = find_mysqld(options.programs);
    // A binary log would keep every row of every copy.
    const bool logs_rows = options.settings.contains("log_bin");
    return {.installer = server,
            .server = server,
            .driver = odbc::installed_driver(Dialect::mysql),
            .defaults = {logs_rows ? "--log-bin-trust-function-creators" : "--skip-log-bin"},
            .installing = {"--initialize-insecure", "--skip-auto-generate-certs"},
            .serving = {"--log-slow-extra", "--log-slow-admin-statements",
                        "--skip-auto-generate-certs", "--loose-mysqlx=OFF"},
            .closing_root = "ALTER USER root@localhost ACCOUNT LOCK;\n"};
  }
};

PrivateServer::PrivateServer(const PrivateServerOptions& options)
    : PrivateServer(options, by_dialect<Installed (*)(const PrivateServerOptions&)>(
                                 flavour_of(options.dialect).dialect, nullptr, Installed::mariadb,
                                 Installed::mysql, nullptr, nullptr)(options)) {}

PrivateServer::PrivateServer(const PrivateServerOptions& options, const Installed& installed)
    : ServerProcess("mysql"), files_{folder() / "data", folder() / "slow.log", account()} {
  const int port = engines::free_port();
  const std::string user = "headroom_" + engines::random_token(6);
  const std::string password = engines::random_token(32);
  connection_string_.set(odbc::kDriver, installed.driver)
      .set(odbc::kServer, "127.0.0.1")
      .set(odbc::kPort, std::to_string(port))
      .set(odbc::kUser, user)
      .set(odbc::kPassword, password);
  const auto with_options = [&](const fs::path& program, const std::vector<std::string>& own) {
    std::vector<std::string> arguments{program, "--no-defaults"};
    std::ranges::copy(options_for(options, files_, installed.defaults),
                      std::back_inserter(arguments));
    std::ranges::copy(own, std::back_inserter(arguments));
    return command(std::move(arguments));
  };
  std::vector<std::string> serving = serving_options(files_, port);
  serving.insert(serving.end(), installed.serving.begin(), installed.serving.end());
  guard({.prepare = with_options(installed.installer, installed.installing),
         .serve = [&] { return with_options(installed.server, serving); },
         .is_ready = [&] { return line_with(log(), "ready for connections").has_value(); },
         // Both programs go on to print much else.
         .why_failed =
             [&] { return line_with(log(), "[ERROR] ").value_or(engines::end_of_log(log())); },
         .stop_signal = SIGTERM,
         .kill_signal = SIGKILL});
  write("login.sql",
        fmt::format("CREATE USER IF NOT EXISTS '{0}'@'127.0.0.1' IDENTIFIED BY '{1}';\n"
                    "GRANT ALL ON *.* TO '{0}'@'127.0.0.1' WITH GRANT OPTION;\n{2}",
                    user, password, installed.closing_root));
  launch(!options.settings.empty());
}

}  // namespace headroom::mariadb
