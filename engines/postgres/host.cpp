#include "engines/postgres/host.h"

#include <thread>

#include <fmt/core.h>

#include "base/error.h"
#include "db/require.h"
#include "engines/common/copies.h"
#include "engines/postgres/odbc_session.h"
#include "engines/postgres/probes/queries.h"
#include "engines/postgres/session.h"
#include "sql/shapes/identifier.h"

namespace headroom::postgres {
namespace {

constexpr int kVersionWithStrategies = 150000;

std::string with_hint(const std::string& message) {
  if (message.find("password") == std::string::npos) return message;
  return message + ". Give the right password in PGPASSWORD, in ~/.pgpass or in the URL.";
}

}  // namespace

Host::Host(Conninfo conninfo, bool is_private, std::optional<odbc::ConnectionString> odbc)
    : conninfo_(std::move(conninfo)),
      is_private_(is_private),
      odbc_(std::move(odbc)),
      prefix_(engines::new_copy_prefix()) {
  conninfo_.try_emplace("dbname", "postgres");
  version_ = static_cast<int>(
      db::integer(ask("read the server's version", "SHOW server_version_num").at(0).at(0)));
  if (!odbc_) return;
  if (conninfo_.contains("password")) odbc_->set_default(odbc::kPassword, conninfo_["password"]);
  driver_ = driver_name_of(*odbc_, conninfo_["dbname"]);
}

db::Connected Host::open() {
  std::string password;
  db::Connected connected =
      postgres::connect(conninfo_, engines::kWithoutTimeouts, &address_, &password);
  if (connected.failure) throw MeasureError(with_hint(connected.failure->message));
  // A line of ~/.pgpass may name a database and a port, and would match neither our own databases
  // nor the proxy.
  if (!password.empty()) conninfo_.try_emplace("password", password);
  if (!is_private_)
    db::require(*connected.session, "claim our copies", query("claim_copies"), {prefix_});
  return connected;
}

Conninfo Host::conninfo_of(const std::string& database) const {
  Conninfo conninfo = conninfo_;
  conninfo["dbname"] = database;
  return conninfo;
}

db::Connected Host::connect(const std::string& database, const db::SessionOptions& options) const {
  Conninfo conninfo = conninfo_of(database);
  if (is_private_ && !options.role.empty()) conninfo["user"] = options.role;
  return postgres::connect(std::move(conninfo), options);
}

std::vector<db::Row> Host::ask(std::string_view purpose, const std::string& sql,
                               std::initializer_list<db::Value> parameters) {
  return connection_.require(purpose, sql, parameters);
}

void Host::await_sessions(const std::string& database, int remaining) {
  const auto deadline = Clock::now() + std::chrono::seconds(5);
  while (Clock::now() < deadline) {
    const std::vector<db::Row> open = ask("count sessions", query("session_count"), {database});
    if (db::integer(open.at(0).at(0)) <= remaining) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  }
}

std::string Host::create_database(const std::string& source) {
  std::string name = prefix_ + std::to_string(++created_);
  std::string create = "CREATE DATABASE " + name;
  if (!source.empty()) {
    await_sessions(source, 0);
    create += " TEMPLATE " + identifier(source);
    // Quicker, but it forces checkpoints, which we spare a server that is not ours.
    if (is_private_ && version_ >= kVersionWithStrategies) create += " STRATEGY FILE_COPY";
  }
  ask("create the database " + name, create);
  ask("mark our database " + name,
      fmt::format("COMMENT ON DATABASE {0} IS '{1}{0}'", name, engines::kCopyMark));
  for (const db::Row& row : ask("read settings", query("database_settings"), {source, name})) {
    ask("copy a database's settings", *row[0]);
  }
  return name;
}

void Host::drop_database(const std::string& name) {
  await_sessions(name, 0);
  ask("drop our database " + name, fmt::format("DROP DATABASE IF EXISTS {} WITH (FORCE)", name));
}

void Host::drop_abandoned() {
  const std::string mark(engines::kCopyMark);
  for (const db::Row& row : ask("look for old copies", query("abandoned_copies"), {mark})) {
    try {
      ask("drop it", "DROP DATABASE IF EXISTS " + *row[0]);
      engines::tell_of_removed_copy(*row[0]);
    } catch (const MeasureError& error) {
      engines::tell_of_undropped_copy(*row[0], error.what());
    }
  }
}

void Host::drop_all_of_ours() {
  connection_.abandon();
  // A CREATE DATABASE that was under way may still finish.
  for (int look = 0; look < 600; ++look) {
    if (ask("look for our work", query("still_creating"), {prefix_}).empty()) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  for (const db::Row& row : ask("list databases", query("databases"))) {
    if (row[0]->starts_with(prefix_)) drop_database(*row[0]);
  }
}

}  // namespace headroom::postgres
