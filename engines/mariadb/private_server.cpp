#include "engines/mariadb/private_server.h"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

#include "base/error.h"
#include "engines/common/scratch.h"
#include "engines/odbc/drivers.h"

namespace headroom::mariadb {
namespace {

namespace fs = std::filesystem;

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

PrivateServer::PrivateServer(const PrivateServerOptions& options)
    : PrivateServer(options, {find_program("mariadb-install-db"), find_program("mariadbd"),
                              odbc::installed_driver(Dialect::mariadb)}) {}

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
    std::ranges::copy(options_for(options, files_), std::back_inserter(arguments));
    std::ranges::copy(own, std::back_inserter(arguments));
    return command(std::move(arguments));
  };
  guard({.prepare = with_options(installed.installer,
                                 {"--skip-test-db", "--auth-root-authentication-method=socket"}),
         .serve = [&] { return with_options(installed.server, serving_options(files_, port)); },
         .is_ready = [&] { return line_with(log(), "ready for connections").has_value(); },
         // Both programs go on to print much else.
         .why_failed =
             [&] { return line_with(log(), "[ERROR] ").value_or(engines::end_of_log(log())); },
         .stop_signal = SIGTERM,
         .kill_signal = SIGKILL});
  write("login.sql",
        fmt::format("GRANT ALL ON *.* TO '{}'@'127.0.0.1' IDENTIFIED BY '{}' WITH GRANT OPTION;\n",
                    user, password));
  launch(!options.settings.empty());
}

}  // namespace headroom::mariadb
