#include "engines/mariadb/host.h"

#include <fmt/core.h>

#include "base/error.h"
#include "engines/common/copies.h"
#include "engines/common/probe_connection.h"
#include "engines/mariadb/url.h"
#include "engines/odbc/session.h"

namespace headroom::mariadb {

Host::Host(odbc::ConnectionString target, std::optional<ServerFiles> files)
    : target_(std::move(target)),
      flavour_(flavour_of(odbc::dialect_of_server(target_))),
      files_(std::move(files)),
      prefix_(engines::new_copy_prefix()),
      // The lock tells other runs that this one lives.
      probe_(target_, flavour_, engines::kWithoutTimeouts,
             {"SET wait_timeout = 31536000", fmt::format("DO get_lock('{}', 0)", prefix_)}),
      ledger_(flavour_.dialect) {
  require_version(text(probe_.run("SELECT version()").at(0).at(0)), flavour_,
                  flavour_.oldest_for_a_load, "a load");
  if (files_) slow_log_.emplace(files_->slow_log, flavour_, ledger_);
  // Where the driver takes "localhost" to mean a socket, so must the proxy.
  const std::string server = target_.find(odbc::kServer).value_or("localhost");
  const int port = std::atoi(target_.find(odbc::kPort).value_or("").c_str());
  const std::string socket = target_.find({"Socket"}).value_or("");
  address_ = {server, port > 0 ? port : 3306};
  if (port <= 0 && target_.find(kOptionFiles) == "1")  // which may name another
    address_.port = std::atoi(text(probe_.run("SELECT @@port").at(0).at(0)).c_str());
  if (probe_.ask("uses_socket").at(0).at(0) == "1") {
    address_ = {socket.empty() ? text(probe_.run("SELECT @@socket").at(0).at(0)) : socket, 0};
  } else if (server.empty() || server == "localhost") {
    address_.host = "127.0.0.1";
  }
}

odbc::ConnectionString Host::connection_string(const std::string& database) const {
  return odbc::ConnectionString(target_).set(odbc::kDatabase, database);
}

void Host::create_marked(const std::string& name) {
  const std::string mark = fmt::format("COMMENT '{}{}'", engines::kCopyMark, name);
  probe_.run(fmt::format("CREATE DATABASE {} {}", name, flavour_.database_comments ? mark : ""));
  if (flavour_.database_comments || files_) return;
  // An event that never runs is no part of the store's tables, routines or copies.
  probe_.run(fmt::format(
      "CREATE EVENT {}.headroom_mark ON SCHEDULE EVERY 1 YEAR DISABLE {} DO DO 0", name, mark));
}

std::string Host::create_database() {
  std::string name = prefix_ + std::to_string(++created_);
  try {
    create_marked(name);
  } catch (const MeasureError& error) {
    if (probe_.session().broken()) throw;
    throw MeasureError(
        fmt::format("{}. The login needs: GRANT ALL ON `headroom\\_%`.* TO {}; and GRANT PROCESS "
                    "ON *.* and SELECT ON performance_schema.* to show locks.",
                    error.what(), text(probe_.run("SELECT current_user()").at(0).at(0))));
  }
  return name;
}

void Host::drop_database(const std::string& name) {
  for (const db::Row& row : probe_.ask("sessions_in", {name})) {
    probe_.session().run("KILL " + text(row[0]), {}, db::Fetch::count);  // it may just have gone
  }
  probe_.run("DROP DATABASE IF EXISTS " + name);
  if (slow_log_) slow_log_->drain();
  ledger_.forget(name);
}

void Host::drop_abandoned() {
  for (const db::Row& row : probe_.ask("abandoned_copies", {std::string(engines::kCopyMark)})) {
    try {
      probe_.run("DROP DATABASE IF EXISTS " + text(row[0]));
      engines::tell_of_removed_copy(text(row[0]));
    } catch (const MeasureError& error) {
      engines::tell_of_undropped_copy(text(row[0]), error.what());
    }
  }
}

void Host::drop_all_of_ours() {
  probe_.abandon();
  for (const db::Row& row : probe_.run("SHOW DATABASES")) {
    if (text(row[0]).starts_with(prefix_)) drop_database(text(row[0]));
  }
}

}  // namespace headroom::mariadb
