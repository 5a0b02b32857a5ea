#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "db/engine.h"
#include "engines/common/guardian.h"
#include "engines/postgres/conninfo.h"
#include "engines/postgres/options.h"

namespace headroom::postgres {

// A PostgreSQL server in a temporary folder: loopback only, a random password, durable commits.
// Server and folder go when this does, or when the process ends in any way. See Guardian for when
// one may be created.
class PrivateServer final : public db::ServerControl {
 public:
  PrivateServer(const PrivateServerOptions& options, const std::stop_token& stop);

  const Conninfo& conninfo() const { return conninfo_; }

  void restart() override;
  void pause() override;
  void resume() override;

 private:
  Conninfo conninfo_;
  std::unique_ptr<engines::Guardian> guardian_;
};

}  // namespace headroom::postgres
