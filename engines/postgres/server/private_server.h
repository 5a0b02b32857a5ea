#pragma once

#include <filesystem>
#include <stop_token>

#include "engines/common/server_process.h"
#include "engines/postgres/conninfo.h"
#include "engines/postgres/server/options.h"
#include "engines/postgres/server/rewinder.h"

namespace headroom::postgres {

// PostgreSQL with a random password and durable commits.
class PrivateServer final : public engines::ServerProcess {
 public:
  PrivateServer(const PrivateServerOptions& options, const std::stop_token& stop);

  const Conninfo& conninfo() const { return conninfo_; }

  // Whether a store of that size is worth rewinding, in place of a copy for each run.
  bool is_large(double bytes) const { return bytes >= in_place_bytes_; }
  bool rests_on_backup() const { return rests_on_backup_; }
  // Sets the server up for that, and returns its present state. Call it once.
  Rewinder::Handle begin_rewinding();
  Rewinder& rewinder() { return rewinder_; }

 private:
  PrivateServer(const PrivateServerOptions& options, const std::filesystem::path& programs,
                const std::stop_token& stop);

  Conninfo conninfo_;
  double in_place_bytes_;
  bool rests_on_backup_ = false;
  std::string configuration_;
  Rewinder rewinder_;
};

}  // namespace headroom::postgres
