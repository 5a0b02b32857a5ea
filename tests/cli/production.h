#pragma once

#include <thread>

#include <fmt/core.h>

#include "engines/postgres/server/private_server.h"
#include "engines/postgres/session.h"
#include "tests/cli/program.h"
#include "tests/support/sql.h"

namespace headroom::cli {

// A server that the test starts stands in for the one in production. `monitor` may read all of it,
// and `bare` nothing.
class WithAMonitor : public ProgramTest {
 protected:
  static constexpr const char* kPassword = "swordfish";

  explicit WithAMonitor(const postgres::PrivateServerOptions& options = {}) : server_(options, {}) {
    run(fmt::format(
        "CREATE EXTENSION IF NOT EXISTS pg_stat_statements; CREATE EXTENSION pgstattuple;"
        "CREATE ROLE monitor LOGIN PASSWORD '{0}' IN ROLE pg_monitor, pg_read_all_data;"
        "CREATE ROLE bare LOGIN PASSWORD '{0}'",
        kPassword));
    // A private server admits only its own login.
    run(fmt::format(
        "COPY (SELECT 'host all all 127.0.0.1/32 scram-sha-256') TO '{}'; SELECT pg_reload_conf()",
        value_of("SHOW hba_file")));
  }

  std::string url_for(const std::string& login) const {
    return fmt::format("postgresql://{}:{}@127.0.0.1:{}/postgres", login, kPassword,
                       login_.at("port"));
  }

  std::unique_ptr<db::Session> session() const { return postgres::connect(login_, {}).session; }
  // In a session of its own, since a session's counts reach the server's views as it ends.
  void run(const std::string& sql) const { tests::run(*session(), sql); }
  std::string value_of(const std::string& sql) const { return tests::value_of(*session(), sql); }

  // Sends it again and again, until the result is dropped.
  std::jthread keep_sending(const std::string& sql) const {
    return std::jthread([sql, client = session()](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        client->run(sql, {}, db::Fetch::count);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      }
    });
  }

  // Its terminal's text too.
  Words files_with(const std::string& words) const {
    Words names;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder_.path())) {
      if (file.is_regular_file() && folder_.read(file).find(words) != std::string::npos)
        names.push_back(file.path().filename());
    }
    return names;
  }

  postgres::PrivateServer server_;
  postgres::Conninfo login_ = server_.conninfo();
};

}  // namespace headroom::cli
