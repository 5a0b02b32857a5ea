#include "advisors/client_timeouts.h"

#include <cmath>

#include <fmt/core.h>

namespace headroom::advisors {
namespace {

long long seconds(double ms) { return std::llround(std::ceil(ms / 1e3)); }

std::string with_unit(double ms) {
  const long long whole = std::llround(ms);
  return whole % 1000 == 0 ? fmt::format("{}s", whole / 1000) : fmt::format("{}ms", whole);
}

}  // namespace

std::vector<Snippet> timeout_snippets(const Timeouts& timeouts, Dialect dialect) {
  const long long connect = seconds(timeouts.connect_ms);
  const long long command = seconds(timeouts.statement_ms);
  const std::string statement = with_unit(timeouts.statement_ms);
  const std::string lock = with_unit(timeouts.lock_ms);
  // The client's own limit comes later, so that the server cancels first and the session survives.
  const long long backstop = command + 5;
  if (dialect == Dialect::sqlite) {
    return {{"SQLite, on each connection. It has no statement timeout: call sqlite3_interrupt()",
             fmt::format("PRAGMA busy_timeout = {};", std::llround(timeouts.lock_ms))}};
  }
  std::vector<Snippet> snippets{
      {"PostgreSQL, logged in as the scheduler's role",
       fmt::format("ALTER ROLE CURRENT_USER SET statement_timeout = '{}';\n"
                   "ALTER ROLE CURRENT_USER SET lock_timeout = '{}';",
                   statement, lock)},
      {"libpq (also psycopg and libpqxx)",
       fmt::format("connect_timeout={} options='-c statement_timeout={} -c lock_timeout={}'",
                   connect, statement, lock)},
      {"SQLAlchemy with psycopg",
       fmt::format(
           "connect_args = {{\"connect_timeout\": {}, \"options\": \"-c statement_timeout={} "
           "-c lock_timeout={}\"}}",
           connect, statement, lock)},
      {"pgJDBC", fmt::format("?connectTimeout={}&socketTimeout={}&options=-c%20statement_timeout="
                             "{}%20-c%20lock_timeout={}",
                             connect, backstop, statement, lock)},
      {"Npgsql",
       fmt::format(
           "Timeout={};Command Timeout={};Options=-c statement_timeout={} -c lock_timeout={}",
           connect, backstop, statement, lock)},
      {"Microsoft.Data.SqlClient 2.1 or later",
       fmt::format("Connect Timeout={};Command Timeout={}", connect, command)},
      {"System.Data.SqlClient, in code: it rejects Command Timeout in a connection string",
       fmt::format("builder.ConnectTimeout = {};\ncommand.CommandTimeout = {};", connect, command)},
      {fmt::format("MariaDB, with connect_timeout={} on the client", connect),
       fmt::format("SET SESSION max_statement_time = {};", command)},
      {fmt::format("MySQL (limits SELECT only), with connect_timeout={} on the client", connect),
       fmt::format("SET SESSION max_execution_time = {};", std::llround(timeouts.statement_ms))},
  };
  if (dialect == Dialect::postgres) return snippets;
  std::erase_if(snippets, [&](const Snippet& snippet) {
    return dialect == Dialect::mariadb ? !snippet.text.starts_with("SET SESSION")
                                       : snippet.where.find("SqlClient") == std::string::npos;
  });
  return snippets;
}

}  // namespace headroom::advisors
