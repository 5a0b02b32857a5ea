#include "engines/postgres/migration/probes.h"

#include <cmath>

#include <fmt/core.h>

#include "base/error.h"
#include "db/require.h"
#include "engines/postgres/migration/safe_form.h"
#include "engines/postgres/migration/tool.h"
#include "engines/postgres/migration/tracer.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {
namespace {

class PostgresMigrationProbes final : public db::MigrationProbes {
 public:
  PostgresMigrationProbes(const Host& host, std::string database)
      : host_(host), database_(std::move(database)) {}

  bool traces() const override { return true; }

  db::Result trace(db::Session& session, const db::Send& send, MigrationStep& step) override {
    db::Result result = tracer_.trace(session, send, step);
    traced_[step.sql] = step;
    return result;
  }

  std::optional<db::SchemaObjects> schema() override {
    db::SchemaObjects objects;
    for (const db::Row& row : read("migration_schema")) objects[*row[0]] = row[1].value_or("");
    return objects;
  }

  db::ObjectRights rights() override {
    db::ObjectRights objects;
    for (const db::Row& row : read("migration_rights")) objects[*row[0]].insert(*row[1]);
    return objects;
  }

  std::optional<db::SafeForm> safe_form(const std::string& sql,
                                        const Catalog& catalog) const override {
    return safe_form_of(traced_.at(sql), catalog);
  }

  std::string set_lock_timeout(Duration limit) const override {
    return fmt::format("SET lock_timeout = '{:.0f}ms'", std::ceil(to_ms(limit)));
  }

  std::optional<db::ToolOutcome> run_tool(const db::Tool& tool, const db::ToolListener& listener,
                                          const std::stop_token& stop) override {
    return run_behind_relay(tool, host_.conninfo_of(database_), listener, stop);
  }

 private:
  std::unique_ptr<db::Session> open() const {
    db::Connected connected = host_.connect(database_, {.statement_timeout = Duration(0)});
    if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
    db::require(*connected.session, "look at the store", marked("SET jit = off"));
    return std::move(connected.session);
  }

  std::vector<db::Row> read(std::string_view name) const {
    return db::require(*open(), "read the schema", query(name)).rows;
  }

  const Host& host_;
  std::string database_;
  Tracer tracer_{[this] { return open(); }};
  std::map<std::string, MigrationStep> traced_;  // by their SQL
};

}  // namespace

std::shared_ptr<db::MigrationProbes> make_migration_probes(const Host& host, std::string database) {
  return std::make_shared<PostgresMigrationProbes>(host, std::move(database));
}

}  // namespace headroom::postgres
