#include "engines/postgres/probe_session.h"

#include <fmt/core.h>

#include "db/require.h"
#include "engines/postgres/queries.h"
#include "model/error.h"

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
  if (session_ && !session_->broken()) return *session_;
  db::Connected connected =
      host_.connect(database_, {.statement_timeout = Duration(0), .lock_timeout = Duration(0)});
  if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
  session_ = std::move(connected.session);
  // The planner overrates our catalog queries, and would spend a second compiling each.
  db::require(*session_, "set up the probes", marked("SET jit = off"));
  if (extension_schemas_.empty()) find_extensions();
  return *session_;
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
  for (const db::Row& extension : extension_schemas_) {
    for (std::size_t at = 0; (at = sql.find(*extension[0], at)) != std::string::npos;) {
      sql.replace(at, extension[0]->size(), *extension[1]);
      at += extension[1]->size();
    }
  }
  db::Result result = session_->run(sql, parameters, db::Fetch::rows);
  if (session_->broken()) result = session().run(sql, parameters, db::Fetch::rows);
  if (result.failure) {
    throw MeasureError(fmt::format("the probe '{}' failed: {}{}", name, result.failure->message,
                                   hint_for(*result.failure)));
  }
  return std::move(result.rows);
}

}  // namespace headroom::postgres
