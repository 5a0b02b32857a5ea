#include "engines/mariadb/database.h"

#include "base/error.h"
#include "db/native_access.h"
#include "engines/common/copies.h"
#include "engines/mariadb/copy.h"
#include "engines/mariadb/counted_session.h"
#include "engines/mariadb/probes/migration.h"
#include "engines/mariadb/probes/probes.h"
#include "engines/mariadb/session.h"

namespace headroom::mariadb {
namespace {

class MariadbDatabase final : public db::Database, public db::NativeAccess {
 public:
  explicit MariadbDatabase(Host& host) : host_(host), name_(host.create_database()) {}

  ~MariadbDatabase() override {
    try {
      host_.drop_database(name_);
    } catch (const MeasureError& error) {
      // A private server goes as a whole; on another, the guardian tries once more.
      if (!host_.files()) engines::tell_of_undropped_copy(name_, error.what());
    }
  }

  db::Connected connect(const db::SessionOptions& options) override {
    return connect_counted(host_, name_, options, reads_committed_);
  }

  // Set-up files are not the load, so their statements are not counted.
  db::Connected connect_natively(const db::SessionOptions& options) override {
    return Session::connect(
        std::make_unique<Session>(host_.connection_string(name_), host_.flavour(), options));
  }

  std::unique_ptr<db::Probes> probes() override {
    return make_probes(host_, name_, reads_committed_);
  }

  std::unique_ptr<db::Database> clone() override {
    auto copy = std::make_unique<MariadbDatabase>(host_);
    copy_database(host_, name_, copy->name_);
    return copy;
  }

  std::shared_ptr<db::MigrationProbes> migration_probes() override {
    return make_migration_probes(host_.connection_string(name_), host_.flavour());
  }

  // InnoDB logs no whole pages after a checkpoint, so the distance from one does not matter.
  void checkpoint() override {}

 private:
  Host& host_;
  std::string name_;
  std::atomic<bool> reads_committed_ = false;  // some session of the load does
};

}  // namespace

std::unique_ptr<db::Database> create_database(Host& host) {
  return std::make_unique<MariadbDatabase>(host);
}

}  // namespace headroom::mariadb
