#include "engines/mariadb/probes/probe_connection.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "engines/mariadb/session.h"

namespace headroom::mariadb {

const EmbeddedFiles& probe_files();

std::string query(std::string_view name) {
  return std::string(engines::sql_named(probe_files(), name));
}

ProbeConnection::ProbeConnection(odbc::ConnectionString target, const db::SessionOptions& options,
                                 std::vector<std::string> set_up)
    : engines::ProbeConnection(
          [target = std::move(target), options] {
            return Session::connect(std::make_unique<Session>(target, options));
          },
          std::move(set_up)) {}

std::string ProbeConnection::driver() { return dynamic_cast<Session&>(session()).driver_name(); }

Rows ProbeConnection::ask(std::string_view name, std::initializer_list<db::Value> parameters) {
  return require(fmt::format("read {}", name), query(name), parameters);
}

std::optional<Rows> ProbeConnection::try_ask(std::string_view name) {
  db::Result result = send(query(name));
  if (result.ok()) return std::move(result.rows);
  if (result.failure->kind != FailureKind::lost_connection) return std::nullopt;
  throw MeasureError(fmt::format("could not read {}: {}", name, result.failure->message));
}

Rows ProbeConnection::run(const std::string& sql) {
  return require("run " + shortened(on_one_line(sql), 60), sql);
}

}  // namespace headroom::mariadb
