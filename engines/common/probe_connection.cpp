#include "engines/common/probe_connection.h"

#include <fmt/core.h>

#include "base/error.h"
#include "db/require.h"

namespace headroom::engines {

std::string_view sql_named(const EmbeddedFiles& files, std::string_view name) {
  std::string_view sql = files.at(fmt::format("sql/{}.sql", name));
  while (sql.starts_with("--")) sql.remove_prefix(sql.find('\n') + 1);
  return sql;
}

db::Session& ProbeConnection::session() {
  if (session_ && !session_->broken()) return *session_;
  session_.reset();
  db::Connected connected = connect_();
  if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
  for (const std::string& sql : set_up_) db::require(*connected.session, "set up our session", sql);
  session_ = std::move(connected.session);
  return *session_;
}

db::Result ProbeConnection::send(const std::string& sql, db::Parameters parameters) {
  db::Result result = session().run(sql, parameters, db::Fetch::rows);
  return session_->broken() ? session().run(sql, parameters, db::Fetch::rows) : result;
}

ProbeConnection::Rows ProbeConnection::require(std::string_view purpose, const std::string& sql,
                                               std::initializer_list<db::Value> parameters) {
  db::Result result = send(sql, parameters);
  if (result.ok()) return std::move(result.rows);
  throw MeasureError(fmt::format("could not {}: {}", purpose, result.failure->message));
}

}  // namespace headroom::engines
