#include "engines/sqlserver/queries.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"
#include "db/require.h"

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
  return std::string(engines::sql_named(sql_files(), name));
}

Rows ProbeConnection::ask(std::string_view name, std::initializer_list<db::Value> parameters) {
  return rows_of(db::require(session(), fmt::format("read {}", name), query(name), parameters),
                 name);
}

Answer ProbeConnection::try_to_ask(std::string_view name, const std::string& sql) {
  db::Result result = send(sql);
  if (result.ok()) return {.rows = rows_of(std::move(result), name)};
  if (is_denial(*result.failure)) {
    return {.why_not = fmt::format("The login may not read '{}'. Grant it VIEW SERVER STATE and "
                                   "VIEW ANY DEFINITION, or on Azure VIEW DATABASE STATE.",
                                   name)};
  }
  return {.why_not = fmt::format("The query '{}' failed: {}", name, result.failure->message)};
}

Results ProbeConnection::results() {
  return Results([this](std::string_view name) {
    return try_to_ask(name, query(fmt::format("collect/{}", name)));
  });
}

}  // namespace headroom::sqlserver
