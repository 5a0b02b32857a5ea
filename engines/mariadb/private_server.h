#pragma once

#include <filesystem>

#include "engines/common/server_process.h"
#include "engines/mariadb/engine.h"

namespace headroom::mariadb {

// The files of a server of our own.
struct ServerFiles {
  std::filesystem::path data;
  std::filesystem::path slow_log;
  std::optional<engines::Account> owner;
};

class PrivateServer final : public engines::ServerProcess {
 public:
  explicit PrivateServer(const PrivateServerOptions& options);

  const odbc::ConnectionString& connection_string() const { return connection_string_; }
  const ServerFiles& files() const { return files_; }

 private:
  struct Installed;  // found first, so that no folder is made in vain
  PrivateServer(const PrivateServerOptions& options, const Installed& installed);

  odbc::ConnectionString connection_string_;
  ServerFiles files_;
};

}  // namespace headroom::mariadb
