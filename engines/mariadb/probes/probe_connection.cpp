#include "engines/mariadb/probes/probe_connection.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "engines/mariadb/session.h"

namespace headroom::mariadb {

const EmbeddedFiles& probe_files();

namespace {

std::vector<std::string> with_our_settings(std::vector<std::string> set_up,
                                           const Flavour& flavour) {
  set_up.emplace_back("SET group_concat_max_len = 1048576");
  // Filling that cache would also be a write.
  if (flavour.caches_table_sizes) set_up.emplace_back("SET information_schema_stats_expiry = 0");
  return set_up;
}

}  // namespace

ProbeConnection::ProbeConnection(odbc::ConnectionString target, const Flavour& flavour,
                                 const db::SessionOptions& options, std::vector<std::string> set_up)
    : engines::ProbeConnection(
          [target = std::move(target), &flavour, options] {
            return Session::connect(std::make_unique<Session>(target, flavour, options));
          },
          with_our_settings(std::move(set_up), flavour)),
      flavour_(flavour) {}

std::string ProbeConnection::query(std::string_view name) const {
  for (const std::string& file :
       {fmt::format("{}/{}", name_of(flavour_.dialect), name), std::string(name)}) {
    if (probe_files().contains("sql/" + file + ".sql"))
      return std::string(engines::sql_named(probe_files(), file));
  }
  return "";
}

db::Result ProbeConnection::send_named(const std::string& name, db::Parameters parameters) {
  constexpr int kTableDenied = 1142;
  const std::string lesser = query(name + "_ungranted");
  if (!ungranted_.contains(name)) {
    db::Result result = send(query(name), parameters);
    if (result.ok() || result.failure->native_code != kTableDenied || lesser.empty()) return result;
    ungranted_.insert(name);
  }
  return send(lesser, parameters);
}

std::string ProbeConnection::driver() { return dynamic_cast<Session&>(session()).driver_name(); }

Rows ProbeConnection::ask(std::string_view name, std::initializer_list<db::Value> parameters) {
  db::Result result = send_named(std::string(name), parameters);
  if (result.ok()) return std::move(result.rows);
  throw MeasureError(fmt::format("could not read {}: {}", name, result.failure->message));
}

std::optional<Rows> ProbeConnection::try_ask(std::string_view name) {
  if (query(name).empty()) return std::nullopt;
  db::Result result = send_named(std::string(name), {});
  if (result.ok()) return std::move(result.rows);
  if (result.failure->kind != FailureKind::lost_connection) return std::nullopt;
  throw MeasureError(fmt::format("could not read {}: {}", name, result.failure->message));
}

Rows ProbeConnection::run(const std::string& sql) {
  return require("run " + shortened(on_one_line(sql), 60), sql);
}

}  // namespace headroom::mariadb
