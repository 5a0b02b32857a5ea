#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "db/probes.h"
#include "db/roles.h"
#include "db/session.h"
#include "model/catalog.h"
#include "model/change.h"

namespace headroom::db {

class MigrationProbes;

// A database that we created. Destroying this drops it, and ends any session still in it.
class Database {
 public:
  virtual ~Database() = default;

  // Thread-safe.
  virtual Connected connect(const SessionOptions& options) = 0;
  // Whether its sessions heed SessionOptions::await_readable. If not, each needs a thread.
  virtual bool multiplexes() const { return false; }
  virtual std::unique_ptr<Probes> probes() = 0;
  // A copy that keeps dead rows, page layout, planner statistics and settings. This database must
  // have no session open, and must not change after its first clone.
  virtual std::unique_ptr<Database> clone() = 0;
  // Then a clone costs only what changes in it, and only one of them may be in use at a time.
  virtual bool clones_in_place() const { return false; }
  // Puts the server at the same distance from a checkpoint as for every other run, where we may.
  virtual void checkpoint() = 0;
  // Null where the server is not ours, or we do not manage its roles.
  virtual std::unique_ptr<Roles> roles() { return nullptr; }

  // See db/migration.h. Null where the engine cannot show what a migration locks.
  virtual std::shared_ptr<MigrationProbes> migration_probes() { return nullptr; }
};

struct Address {
  std::string host;  // a name, an IP address, or the full path of a Unix socket
  int port = 0;
};

// Faults that only a server of our own may be given.
class ServerControl {
 public:
  virtual ~ServerControl() = default;

  virtual void restart() = 0;  // returns once the server takes connections again
  virtual void pause() = 0;
  virtual void resume() = 0;
};

// A server, and what is particular to its kind. It outlives its databases. Throws MeasureError.
class Engine {
 public:
  virtual ~Engine() = default;

  // Its folder in schema/.
  virtual std::string_view name() const = 0;
  virtual Address address() const = 0;
  // It runs inside this process, so there is no link to delay or to break.
  virtual bool embedded() const { return false; }
  // Null for the user's server.
  virtual ServerControl* control() = 0;
  // How many more sessions the server would take.
  virtual int free_connections() = 0;

  // Empty, or a copy of the store in the backup that the server was started on.
  virtual std::unique_ptr<Database> create_database() = 0;
  // Empty, whatever the server was started on.
  virtual std::unique_ptr<Database> create_empty_database() { return create_database(); }

  // Client-side steps yield no SQL.
  virtual ChangeSql render(const Change& change, const Catalog& catalog) const = 0;
  // Whether these bytes from the server tell a client that its changes were committed.
  virtual bool acknowledges_commit(std::string_view bytes) const = 0;
};

}  // namespace headroom::db
