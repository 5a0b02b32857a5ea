#pragma once

#include <filesystem>
#include <memory>

#include "engines/common/guardian.h"
#include "engines/common/process.h"
#include "engines/mariadb/engine.h"

namespace headroom::mariadb {

// The files of a server of our own.
struct ServerFiles {
  std::filesystem::path data;
  std::filesystem::path slow_log;
  std::optional<engines::Account> owner;
};

// A server in a temporary folder, on loopback. Both are gone once this is, however we end.
class PrivateServer final : public db::ServerControl {
 public:
  explicit PrivateServer(const PrivateServerOptions& options);

  const odbc::ConnectionString& connection_string() const { return connection_string_; }
  const ServerFiles& files() const { return files_; }

  void restart() override;
  void pause() override;
  void resume() override;

 private:
  odbc::ConnectionString connection_string_;
  ServerFiles files_;
  std::unique_ptr<engines::Guardian> guardian_;
};

}  // namespace headroom::mariadb
