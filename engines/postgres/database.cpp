#include "engines/postgres/database.h"

#include <fmt/core.h>

#include "base/error.h"
#include "db/native_access.h"
#include "engines/common/copies.h"
#include "engines/postgres/migration/probes.h"
#include "engines/postgres/odbc_session.h"
#include "engines/postgres/probes/probe_session.h"
#include "engines/postgres/probes/probes.h"
#include "engines/postgres/roles.h"

namespace headroom::postgres {
namespace {

class PostgresDatabase final : public db::Database, public db::NativeAccess {
 public:
  PostgresDatabase(Host& host, const std::string& source, std::string inherited_changes)
      : host_(host),
        name_(host.create_database(source)),
        inherited_changes_(std::move(inherited_changes)) {}

  ~PostgresDatabase() override {
    try {
      forget_statements();
      host_.drop_database(name_);
    } catch (const MeasureError& error) {
      // A private server goes as a whole; on another, the guardian tries once more.
      if (!host_.is_private()) engines::tell_of_undropped_copy(name_, error.what());
    }
  }

  db::Connected connect(const db::SessionOptions& options) override {
    return host_.odbc() ? connect_through_odbc(*host_.odbc(), name_, options)
                        : connect_natively(options);
  }

  db::Connected connect_natively(const db::SessionOptions& options) override {
    return host_.connect(name_, options);
  }

  bool multiplexes() const override { return !host_.odbc(); }

  std::unique_ptr<db::Probes> probes() override { return make_probes(probe_session()); }

  std::unique_ptr<db::Database> clone() override {
    if (!final_changes_) {
      host_.await_sessions(name_, 0);
      final_changes_ = probe_session().ask("changes_since_analyze", {inherited_changes_})[0][0];
    }
    return std::make_unique<PostgresDatabase>(host_, name_, *final_changes_);
  }

  void checkpoint() override {
    if (host_.is_private()) host_.ask("make a checkpoint", "CHECKPOINT");
  }

  std::unique_ptr<db::Roles> roles() override {
    return host_.is_private() ? make_roles(host_.conninfo_of(name_).at("password")) : nullptr;
  }

  std::shared_ptr<db::MigrationProbes> migration_probes() override {
    return make_migration_probes(host_, name_);
  }

  // Lets nested statements be counted, where the login may ask for that.
  void track_nested_statements() try {
    host_.ask("track nested statements",
              fmt::format("ALTER DATABASE {} SET pg_stat_statements.track = 'all'", name_));
  } catch (const MeasureError&) {
    // Probes::unseen() reports it.
  }

 private:
  ProbeSession probe_session() { return {host_, name_, inherited_changes_}; }

  // Our entries would otherwise crowd others out of pg_stat_statements.
  void forget_statements() try {
    probe_session().ask("forget_statements");
  } catch (const MeasureError&) {
    // Only a superuser may.
  }

  Host& host_;
  std::string name_;
  // A clone's counters start at zero, so the rows changed since ANALYZE are handed down, as JSON.
  std::string inherited_changes_;
  db::Value final_changes_;
};

}  // namespace

std::unique_ptr<db::Database> create_database(Host& host, const std::string& source) {
  auto database = std::make_unique<PostgresDatabase>(host, source, source.empty() ? "{}" : "null");
  if (!host.is_private()) database->track_nested_statements();
  return database;
}

}  // namespace headroom::postgres
