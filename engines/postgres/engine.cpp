#include "engines/postgres/engine.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "db/require.h"
#include "engines/postgres/database.h"
#include "engines/postgres/ddl.h"
#include "engines/postgres/odbc_session.h"
#include "engines/postgres/probes/queries.h"
#include "engines/postgres/server/private_server.h"

namespace headroom::postgres {
namespace {

constexpr int kOldestVersion = 140000;

class PostgresEngine final : public db::Engine {
 public:
  PostgresEngine(const PrivateServerOptions& options, const std::stop_token& stop)
      : server_(std::make_unique<PrivateServer>(options, stop)), host_(server_->conninfo(), true) {
    if (!options.backup.empty()) source_ = store_in_backup(options.database);
    check_server();
  }

  PostgresEngine(const Conninfo& conninfo, std::optional<odbc::ConnectionString> odbc)
      : host_(conninfo, false, std::move(odbc)) {
    check_server();
    guardian_ =
        std::make_unique<engines::Guardian>([](char) {}, [this] { host_.drop_all_of_ours(); });
    host_.drop_abandoned();
    check_extensions();
  }

  std::string_view name() const override { return "postgres"; }
  db::Address address() const override { return host_.address(); }
  db::ServerControl* control() override { return server_.get(); }

  int free_connections() override {
    const std::vector<db::Row> free =
        host_.ask("count free connections", query("free_connections"));
    return static_cast<int>(db::integer(free.at(0).at(0)));
  }

  std::unique_ptr<db::Database> create_database() override { return databases_.create(source_); }

  std::unique_ptr<db::Database> create_empty_database() override { return databases_.create(""); }

  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return to_sql(change, catalog);
  }

  // A CommandComplete for a write, then ReadyForQuery outside any transaction.
  bool acknowledges_commit(std::string_view bytes) const override {
    using namespace std::string_view_literals;
    if (!bytes.ends_with("Z\0\0\0\5I"sv)) return false;
    const std::string_view last =
        bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 32));
    return std::ranges::any_of(
        std::array{"COMMIT", "INSERT ", "UPDATE ", "DELETE ", "MERGE "},
        [&](const char* tag) { return last.find(tag) != std::string::npos; });
  }

 private:
  std::string store_in_backup(const std::string& wanted) {
    std::vector<std::string> names;
    for (const db::Row& row : host_.ask("list the backup's databases", query("databases"))) {
      names.push_back(*row[0]);
    }
    if (std::ranges::count(names, wanted) > 0) return wanted;
    if (names.size() > 1) std::erase(names, "postgres");
    if (wanted.empty() && names.size() == 1) return names.front();
    throw InputError(
        fmt::format("--database must name one of the backup's databases: {}", joined(names)));
  }

  void check_server() {
    const db::Row server = host_.ask("read the server's state", query("prerequisites")).at(0);
    if (host_.version() < kOldestVersion) {
      throw MeasureError(fmt::format("the server is PostgreSQL {}, and 14 is the oldest supported",
                                     host_.version() / 10000));
    }
    if (server[1] == "t") throw MeasureError("the server is a standby: it cannot create databases");
    if (server[2] != "t") {
      throw MeasureError(fmt::format(
          "the login may not create databases. Have a superuser run: ALTER ROLE {} CREATEDB;",
          *server[0]));
    }
    if (server[3]) {
      throw MeasureError(fmt::format(
          "the server lacks the extension {}. Install PostgreSQL's contrib modules.", *server[3]));
    }
  }

  // Nothing but trying tells whether this login can create and use them.
  void check_extensions() {
    const auto database = create_database();
    const auto probes = database->probes();
    probes->statements();
    probes->catalog();
  }

  std::unique_ptr<PrivateServer> server_;
  Host host_;
  Databases databases_{host_, server_.get()};
  std::string source_;  // the database that new ones copy; empty for the server's template
  std::unique_ptr<engines::Guardian> guardian_;
};

}  // namespace

std::unique_ptr<db::Engine> start_private_server(const PrivateServerOptions& options,
                                                 const std::stop_token& stop) {
  return std::make_unique<PostgresEngine>(options, stop);
}

std::unique_ptr<db::Engine> use_server(const std::string& url) {
  return std::make_unique<PostgresEngine>(parse_conninfo(url), std::nullopt);
}

std::unique_ptr<db::Engine> use_server_through_odbc(const odbc::ConnectionString& target) {
  return std::make_unique<PostgresEngine>(conninfo_of(target), target);
}

}  // namespace headroom::postgres
