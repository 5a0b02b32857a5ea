#pragma once

#include <functional>
#include <memory>
#include <string>

#include "db/engine.h"
#include "engines/sqlserver/queries.h"

namespace headroom::sqlserver {

// The server as a whole, and which of its databases are ours. A copy is a restored backup, which
// keeps page layout and statistics. Throws MeasureError. It outlives its databases.
class Host {
 public:
  // Must be thread-safe.
  using ConnectTo =
      std::function<db::Connected(const std::string& database, const db::SessionOptions& options)>;

  // Refuses a server that is too old, or a login that lacks a right. `prefix` starts all our names,
  // and no one else's.
  Host(ConnectTo connect, std::string prefix);

  bool builds_indexes_online() const { return online_; }
  int free_connections();
  int port();  // on which it took our connection
  std::unique_ptr<db::Database> create_database();

  // For the guardian: over a new connection, drops every database and backup that we made.
  void drop_all_of_ours();

 private:
  class Database;

  std::string next_name() { return prefix_ + std::to_string(++created_); }
  void run(std::string_view purpose, const std::string& sql);
  void back_up(const std::string& database);
  std::string restore(const std::string& source);
  void drop_database(const std::string& name);
  void drop_backup(const std::string& name);

  ConnectTo connect_;
  ProbeConnection master_;
  std::string prefix_;
  std::string data_folder_;
  std::string log_folder_;
  bool online_ = false;
  int created_ = 0;
};

}  // namespace headroom::sqlserver
