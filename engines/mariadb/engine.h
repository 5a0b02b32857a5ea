#pragma once

#include <map>
#include <memory>
#include <string>

#include "db/engine.h"
#include "db/live.h"
#include "engines/odbc/connection_string.h"
#include "model/dialect.h"

// MariaDB and MySQL with InnoDB, through MariaDB's ODBC driver. These throw InputError or
// MeasureError.
namespace headroom::mariadb {

struct PrivateServerOptions {
  int connections = 0;  // that the load needs
  std::map<std::string, std::string> settings;
  Dialect dialect = Dialect::mariadb;
  std::string programs;  // the folder of mysqld; empty to search the path
};

// These two fork a guardian: call them while this process has no other thread.
std::unique_ptr<db::Engine> start_private_server(const PrivateServerOptions& options);
std::unique_ptr<db::Engine> use_server(const odbc::ConnectionString& target);

// The database that `target` names, for reading only.
std::unique_ptr<db::LiveStore> inspect_store(const odbc::ConnectionString& target);

}  // namespace headroom::mariadb
