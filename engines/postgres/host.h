#pragma once

#include <initializer_list>
#include <string>

#include "db/engine.h"
#include "engines/common/probe_connection.h"
#include "engines/odbc/connection_string.h"
#include "engines/postgres/conninfo.h"

namespace headroom::postgres {

// The server as a whole: where it is, and which of its databases are ours. Connects at once, and
// throws MeasureError. Only connect() is thread-safe.
class Host {
 public:
  // With `odbc`, the load's sessions go through that driver.
  Host(Conninfo conninfo, bool is_private, std::optional<odbc::ConnectionString> odbc = {});
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  bool is_private() const { return is_private_; }
  int version() const { return version_; }  // 150004 for 15.4
  const db::Address& address() const { return address_; }
  const std::optional<odbc::ConnectionString>& odbc() const { return odbc_; }
  const std::string& driver() const { return driver_; }

  Conninfo conninfo_of(const std::string& database) const;
  // Always through libpq.
  db::Connected connect(const std::string& database, const db::SessionOptions& options) const;

  // Runs SQL in the database that we were given, where we write nothing.
  std::vector<db::Row> ask(std::string_view purpose, const std::string& sql,
                           std::initializer_list<db::Value> parameters = {});
  // Returns when the database has at most `remaining` sessions, or after some seconds.
  void await_sessions(const std::string& database, int remaining);

  // Copies `source`, with its settings, or the server's template if that is empty. Returns the
  // name.
  std::string create_database(const std::string& source);
  void drop_database(const std::string& name);
  // Drops the copies that runs which have ended could not.
  void drop_abandoned();
  // For the guardian: over a new connection, drops every database that this object created.
  void drop_all_of_ours();

 private:
  db::Connected open();

  Conninfo conninfo_;
  bool is_private_;
  std::optional<odbc::ConnectionString> odbc_;
  std::string driver_ = "libpq";
  std::string prefix_;  // random, so that no database but ours can start with it
  int created_ = 0;
  db::Address address_;
  int version_ = 0;
  engines::ProbeConnection connection_{[this] { return open(); }};
};

}  // namespace headroom::postgres
