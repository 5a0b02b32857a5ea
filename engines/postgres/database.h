#pragma once

#include <memory>
#include <string>

#include "db/engine.h"
#include "engines/postgres/host.h"

namespace headroom::postgres {

class PrivateServer;

// Makes our databases on one host. On a private server, a large one is cloned by rewinding the
// server's files, and from then on so is every other. It must outlive them.
class Databases {
 public:
  // `server` is null for the user's.
  Databases(Host& host, PrivateServer* server);
  ~Databases();

  // A copy of `source`, or empty if that is.
  std::unique_ptr<db::Database> create(const std::string& source);

  struct Family;

 private:
  std::unique_ptr<Family> family_;
};

}  // namespace headroom::postgres
