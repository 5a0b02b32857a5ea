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
#include "engines/postgres/server/private_server.h"

namespace headroom::postgres {

struct Databases::Family {
  Host& host;
  PrivateServer* server;
  Rewinder::Handle root;  // set once the server is rewound
  int members = 0;
};

namespace {

class PostgresDatabase final : public db::Database, public db::NativeAccess {
 public:
  PostgresDatabase(Databases::Family& family, std::string name, Rewinder::Handle state,
                   std::string inherited_changes)
      : family_(family),
        name_(std::move(name)),
        state_(std::move(state)),
        inherited_changes_(std::move(inherited_changes)) {
    ++family_.members;
  }

  ~PostgresDatabase() override {
    --family_.members;
    if (state_) return;
    try {
      forget_statements();
      host().drop_database(name_);
    } catch (const MeasureError& error) {
      // A private server goes as a whole; on another, the guardian tries once more.
      if (!host().is_private()) engines::tell_of_undropped_copy(name_, error.what());
    }
  }

  db::Connected connect(const db::SessionOptions& options) override {
    return host().odbc() ? connect_through_odbc(*host().odbc(), name_, options)
                         : connect_natively(options);
  }

  db::Connected connect_natively(const db::SessionOptions& options) override {
    return host().connect(name_, options);
  }

  bool multiplexes() const override { return !family_.host.odbc(); }
  bool clones_in_place() const override { return state_ != nullptr; }

  std::unique_ptr<db::Probes> probes() override { return make_probes(probe_session()); }

  std::unique_ptr<db::Database> clone() override {
    if (!final_changes_) {
      host().await_sessions(name_, 0);
      final_changes_ = probe_session().ask("changes_since_analyze", {inherited_changes_})[0][0];
    }
    PrivateServer* server = family_.server;
    if (server && !family_.root && family_.members == 1 &&
        server->is_large(probes()->store_bytes())) {
      state_ = server->begin_rewinding();
      family_.root = state_;
    }
    return state_ ? std::make_unique<PostgresDatabase>(
                        family_, name_, server->rewinder().branch(state_), *final_changes_)
                  : std::make_unique<PostgresDatabase>(family_, host().create_database(name_),
                                                       nullptr, *final_changes_);
  }

  void checkpoint() override {
    if (host().is_private()) host().ask("make a checkpoint", "CHECKPOINT");
  }

  std::unique_ptr<db::Roles> roles() override {
    return host().is_private() ? make_roles(host().conninfo_of(name_).at("password")) : nullptr;
  }

  std::shared_ptr<db::MigrationProbes> migration_probes() override {
    return make_migration_probes(host(), name_);
  }

  // Lets nested statements be counted, where the login may ask for that.
  void track_nested_statements() try {
    host().ask("track nested statements",
               fmt::format("ALTER DATABASE {} SET pg_stat_statements.track = 'all'", name_));
  } catch (const MeasureError&) {
    // Probes::unseen() reports it.
  }

 private:
  // With the server on this database's files.
  Host& host() {
    if (state_) family_.server->rewinder().mount(state_);
    return family_.host;
  }

  ProbeSession probe_session() { return {host(), name_, inherited_changes_}; }

  // Our entries would otherwise crowd others out of pg_stat_statements.
  void forget_statements() try {
    probe_session().ask("forget_statements");
  } catch (const MeasureError&) {
    // Only a superuser may.
  }

  Databases::Family& family_;
  std::string name_;
  Rewinder::Handle state_;  // null where it is a copy of its own
  // A clone's counters start at zero, so the rows changed since ANALYZE are handed down, as JSON.
  std::string inherited_changes_;
  db::Value final_changes_;
};

}  // namespace

Databases::Databases(Host& host, PrivateServer* server)
    : family_(std::make_unique<Family>(Family{host, server})) {}
Databases::~Databases() = default;

std::unique_ptr<db::Database> Databases::create(const std::string& source) {
  Family& family = *family_;
  if (family.server && family.server->rests_on_backup() && !family.root)
    family.root = family.server->begin_rewinding();
  const Rewinder::Handle state =
      family.root ? family.server->rewinder().branch(family.root) : nullptr;
  if (state) family.server->rewinder().mount(state);
  auto database = std::make_unique<PostgresDatabase>(
      family, state && !source.empty() ? source : family.host.create_database(source), state,
      source.empty() ? "{}" : "null");
  if (!family.host.is_private()) database->track_nested_statements();
  return database;
}

}  // namespace headroom::postgres
