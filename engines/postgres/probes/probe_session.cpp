#include "engines/postgres/probes/probe_session.h"

#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/error.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {
namespace {

std::string hint_for(const Failure& failure) {
  if (failure.code == "55000" && failure.message.find("shared_preload") != std::string::npos) {
    return ". Add it to shared_preload_libraries in postgresql.conf, and restart the server.";
  }
  // libpqxx 6 gives this error no SQLSTATE.
  if (failure.code != "42501" && !failure.message.starts_with("permission denied")) return "";
  return ". Use a superuser; or have one create the extensions pg_stat_statements and pgstattuple "
         "in template1, and grant pg_monitor to this login.";
}

}  // namespace

db::Session& ProbeSession::session() {
  if (!std::exchange(has_extensions_, true)) find_extensions();
  return connection_.session();
}

// The user's set-up may have created them, in a schema of its choice.
void ProbeSession::find_extensions() {
  extension_schemas_ = ask("extension_schemas");
  if (extension_schemas_.size() == 2) return;
  ask("create_extensions");
  extension_schemas_ = ask("extension_schemas");
}

std::vector<db::Row> ProbeSession::ask(std::string_view name,
                                       std::initializer_list<db::Value> parameters) {
  session();
  std::string sql = query(name);
  for (const db::Row& extension : extension_schemas_)
    boost::algorithm::replace_all(sql, *extension[0], *extension[1]);
  boost::algorithm::replace_all(sql, "@locked@", "locked AS (SELECT 0::oid)");
  db::Result result = connection_.send(sql, parameters);
  if (result.failure) {
    throw MeasureError(fmt::format("the probe '{}' failed: {}{}", name, result.failure->message,
                                   hint_for(*result.failure)));
  }
  return std::move(result.rows);
}

}  // namespace headroom::postgres
