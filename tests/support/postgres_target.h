#pragma once

#include "db/require.h"
#include "engines/odbc/drivers.h"
#include "engines/postgres/server/private_server.h"
#include "engines/postgres/session.h"

namespace headroom::tests {

// A private PostgreSQL as a user would name it to ODBC, with a password that is hard to quote.
class PostgresTarget {
 public:
  static constexpr const char* kPassword = "a;b}c{d'e\"f=g %41+é}};PWD=x";

  explicit PostgresTarget(const postgres::PrivateServerOptions& options = {})
      : server_(options, {}), conninfo_(server_.conninfo()) {
    db::require(*postgres::connect(conninfo_, {}).session, "set the password",
                std::string("ALTER ROLE CURRENT_USER PASSWORD $word$") + kPassword + "$word$");
    conninfo_["password"] = kPassword;
  }

  const postgres::Conninfo& conninfo() const { return conninfo_; }

  odbc::ConnectionString target() const {
    return odbc::ConnectionString()
        .set(odbc::kDriver, odbc::installed_driver(Dialect::postgres))
        .set(odbc::kServer, conninfo_.at("host"))
        .set(odbc::kPort, conninfo_.at("port"))
        .set(odbc::kDatabase, "postgres")
        .set(odbc::kUser, conninfo_.at("user"))
        .set(odbc::kPassword, kPassword);
  }

 private:
  postgres::PrivateServer server_;
  postgres::Conninfo conninfo_;
};

}  // namespace headroom::tests
