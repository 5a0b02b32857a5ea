#pragma once

#include <filesystem>
#include <stop_token>

#include "engines/common/server_process.h"
#include "engines/postgres/conninfo.h"
#include "engines/postgres/server/options.h"

namespace headroom::postgres {

// PostgreSQL with a random password and durable commits.
class PrivateServer final : public engines::ServerProcess {
 public:
  PrivateServer(const PrivateServerOptions& options, const std::stop_token& stop);

  const Conninfo& conninfo() const { return conninfo_; }

 private:
  PrivateServer(const PrivateServerOptions& options, const std::filesystem::path& programs,
                const std::stop_token& stop);

  Conninfo conninfo_;
};

}  // namespace headroom::postgres
