#include "engines/sqlserver/queries.h"

#include <fmt/core.h>

#include "db/require.h"
#include "model/embedded.h"
#include "model/error.h"

namespace headroom::sqlserver {

const EmbeddedFiles& sql_files();

namespace {

bool is_denial(const Failure& failure) {
  const int code = failure.native_code;
  return code == 229 || code == 262 || code == 297 || code == 300;
}

}  // namespace

std::string_view sql_file(std::string_view name) {
  return sql_files().at(fmt::format("sql/{}.sql", name));
}

std::string query(std::string_view name) {
  std::string_view sql = sql_file(name);
  while (sql.starts_with("--")) sql.remove_prefix(sql.find('\n') + 1);
  return std::string(sql);
}

db::Session& Asker::session() {
  if (session_ && !session_->broken()) return *session_;
  db::Connected connected = connect_();
  if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
  session_ = std::move(connected.session);
  return *session_;
}

Rows Asker::ask(std::string_view name, std::initializer_list<db::Value> parameters) {
  return rows_of(db::require(session(), fmt::format("read {}", name), query(name), parameters),
                 name);
}

Answer Asker::try_to_ask(std::string_view name, const std::string& sql) {
  db::Result result = session().run(sql, {}, db::Fetch::rows);
  if (session_->broken()) result = session().run(sql, {}, db::Fetch::rows);
  if (result.ok()) return {.rows = rows_of(std::move(result), name)};
  if (is_denial(*result.failure)) {
    return {.why_not = fmt::format("The login may not read '{}'. Grant it VIEW SERVER STATE and "
                                   "VIEW ANY DEFINITION.",
                                   name)};
  }
  return {.why_not = fmt::format("The query '{}' failed: {}", name, result.failure->message)};
}

Results Asker::results() {
  return Results([this](std::string_view name) {
    return try_to_ask(name, query(fmt::format("collect/{}", name)));
  });
}

}  // namespace headroom::sqlserver
