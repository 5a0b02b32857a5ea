#include "engines/sqlserver/engine.h"

#include "engines/common/guardian.h"
#include "engines/common/scratch.h"
#include "engines/sqlserver/ddl.h"
#include "engines/sqlserver/host.h"
#include "engines/sqlserver/live_store.h"
#include "engines/sqlserver/results/saved_results.h"
#include "engines/sqlserver/session.h"

namespace headroom::sqlserver {
namespace {

class TsqlEngine final : public db::Engine {
 public:
  explicit TsqlEngine(const odbc::ConnectionString& target)
      : host_(
            [target](const std::string& database, const db::SessionOptions& options) {
              return connect(odbc::ConnectionString(target).set(odbc::kDatabase, database),
                             options);
            },
            "headroom_" + engines::random_token(12) + "_"),
        address_(address_of(target, [this] { return host_.port(); })),
        guardian_([](char) {}, [this] { host_.drop_all_of_ours(); }) {}

  std::string_view name() const override { return name_of(Dialect::sqlserver); }
  db::Address address() const override { return address_; }
  db::ServerControl* control() override { return nullptr; }
  int free_connections() override { return host_.free_connections(); }
  std::unique_ptr<db::Database> create_database() override { return host_.create_database(); }

  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return to_sql(change, catalog, host_.builds_indexes_online());
  }

  // TDS's ENVCHANGE token for a commit. Only an explicit transaction has one, and encryption hides
  // it.
  bool acknowledges_commit(std::string_view bytes) const override {
    using namespace std::string_view_literals;
    return bytes.find("\xE3\x0B\x00\x09\x00\x08"sv) != std::string_view::npos;
  }

 private:
  Host host_;
  db::Address address_;
  engines::Guardian guardian_;
};

}  // namespace

std::unique_ptr<db::Engine> use_server(const odbc::ConnectionString& target) {
  return std::make_unique<TsqlEngine>(target);
}

std::unique_ptr<db::LiveStore> inspect_store(const odbc::ConnectionString& target) {
  return connected_store(
      [target] { return connect(target, {.statement_timeout = std::chrono::seconds(30)}); });
}

std::unique_ptr<db::LiveStore> inspect_saved(const std::filesystem::path& place) {
  return described_store(read_saved_results(place));
}

}  // namespace headroom::sqlserver
