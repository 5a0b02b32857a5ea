#pragma once

#include <optional>
#include <string>

#include "engines/mariadb/private_server.h"
#include "engines/mariadb/probes/probe_connection.h"
#include "engines/mariadb/slow_log.h"

namespace headroom::mariadb {

// The server as a whole: where it is, and which of its databases are ours. Throws MeasureError.
// What sessions of the load use is thread-safe: the const members, the ledger and the log.
class Host {
 public:
  // `files` is empty for the user's server.
  Host(odbc::ConnectionString target, std::optional<ServerFiles> files);

  const Flavour& flavour() const { return flavour_; }
  const db::Address& address() const { return address_; }
  odbc::ConnectionString connection_string(const std::string& database) const;
  const std::optional<ServerFiles>& files() const { return files_; }
  Ledger& ledger() { return ledger_; }
  std::optional<SlowLog>& slow_log() { return slow_log_; }
  // In the database that we were given, where we write nothing.
  ProbeConnection& probe() { return probe_; }

  // Returns its name.
  std::string create_database();
  // Ends any session still in it.
  void drop_database(const std::string& name);
  // Drops the copies that runs which have ended could not.
  void drop_abandoned();
  // For the guardian: over a new connection, drops every database that this object created.
  void drop_all_of_ours();

 private:
  void create_marked(const std::string& name);

  odbc::ConnectionString target_;
  const Flavour& flavour_;
  std::optional<ServerFiles> files_;
  std::string prefix_;  // random, so that no database but ours can start with it
  ProbeConnection probe_;
  Ledger ledger_;
  std::optional<SlowLog> slow_log_;
  int created_ = 0;
  db::Address address_;
};

}  // namespace headroom::mariadb
