#include "sql/idiom.h"

#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "sql/quote.h"

#pragma GCC diagnostic error "-Wmissing-field-initializers"

namespace headroom {
namespace postgres {
namespace {

constexpr Dialect kDialect = Dialect::postgres;

// A concurrent build cannot lift a timeout for itself alone, and behind a pooler a SET would stay
// with some other client's connection.
constexpr const char* kRefuseTimeouts = R"(DO $$ BEGIN
  IF EXISTS (SELECT FROM pg_settings WHERE setting <> '0'
             AND name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout')) THEN
    RAISE 'This session has a timeout, which could leave an index half built. Nothing was changed.'
      USING HINT = (SELECT format('Connect without a pooler, and with PGOPTIONS=%L.',
                                  string_agg('-c ' || name || '=0', ' '))
                    FROM pg_settings
                    WHERE name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout'));
  END IF;
END $$;
)";

std::string set_timeout(const TimeoutSetting& it) {
  return fmt::format("SET {}{}_timeout = {:.0f}", it.is_local ? "LOCAL " : "",
                     it.is_for_locks ? "lock" : "statement", std::ceil(to_ms(it.limit)));
}

std::string checksum(const std::vector<std::string>& columns) {
  return fmt::format("sum(hashtext(concat_ws('|', {})))", joined(columns));
}

std::string file_opening(std::string_view changes) {
  const bool is_concurrent = changes.find(" CONCURRENTLY ") != std::string_view::npos;
  return std::string("\\set ON_ERROR_STOP on\n") + (is_concurrent ? kRefuseTimeouts : "");
}

Snippet widen_key(const Table& table, const Column& key, const std::vector<KeyHolder>& holders) {
  std::string sql;
  for (const KeyHolder& holder : holders) {
    sql += fmt::format("ALTER TABLE {} ALTER COLUMN {} TYPE bigint;\n",
                       sql_name(holder.table->name, kDialect),
                       sql_name(holder.column->name, kDialect));
  }
  sql += fmt::format(
      "SELECT 'ALTER SEQUENCE ' || pg_get_serial_sequence({}, {}) || ' AS bigint NO MAXVALUE' "
      "\\gexec",
      sql_string(sql_name(table.name, kDialect), kDialect), sql_string(key.name, kDialect));
  return {"psql, in a maintenance window", sql, ""};
}

std::string with_unit(double ms) {
  const long long whole = std::llround(ms);
  return whole % 1000 == 0 ? fmt::format("{}s", whole / 1000) : fmt::format("{}ms", whole);
}

std::vector<Snippet> client_timeouts(const Timeouts& timeouts) {
  const long long connect = whole_seconds(timeouts.connect_ms);
  const std::string statement = with_unit(timeouts.statement_ms);
  const std::string lock = with_unit(timeouts.lock_ms);
  const std::string options =
      fmt::format("-c statement_timeout={} -c lock_timeout={}", statement, lock);
  // The client's own limit comes later, so that the server cancels first and the session survives.
  const long long backstop = whole_seconds(timeouts.statement_ms) + 5;
  return {{"PostgreSQL, logged in as the scheduler's role",
           fmt::format("ALTER ROLE CURRENT_USER SET statement_timeout = '{}';\n"
                       "ALTER ROLE CURRENT_USER SET lock_timeout = '{}';",
                       statement, lock),
           ""},
          {"libpq (also psycopg and libpqxx)",
           fmt::format("connect_timeout={} options='{}'", connect, options), "libpq"},
          {"SQLAlchemy with psycopg",
           fmt::format(R"(connect_args = {{"connect_timeout": {}, "options": "{}"}})", connect,
                       options),
           "SQLAlchemy"},
          {"pgJDBC",
           fmt::format("?connectTimeout={}&socketTimeout={}&options=-c%20statement_timeout="
                       "{}%20-c%20lock_timeout={}",
                       connect, backstop, statement, lock),
           "pgJDBC"},
          {"Npgsql",
           fmt::format("Timeout={};Command Timeout={};Options={}", connect, backstop, options),
           "Npgsql"}};
}

}  // namespace
}  // namespace postgres

const Idiom kPostgresIdiom{
    .begin = "BEGIN",
    .begin_writing = "BEGIN",
    .list_brackets = "{}",
    .timeout_unit = "ms",
    .set_timeout = postgres::set_timeout,
    .checksum = postgres::checksum,
    .file_opening = postgres::file_opening,
    .delete_batch =
        "DELETE FROM {table} WHERE ({key}) IN (\n"
        "  SELECT {key} FROM {table} WHERE :expired LIMIT 1000 FOR UPDATE SKIP LOCKED);",
    .lock_in_order = "SELECT FROM {table} WHERE :wanted ORDER BY {key} FOR NO KEY UPDATE;",
    .row_address = "tableoid, ctid",
    .skip_locked = "FOR UPDATE SKIP LOCKED",
    .try_lock = "pg_try_advisory_xact_lock",
    .widen_key = postgres::widen_key,
    .client_timeouts = postgres::client_timeouts,
    .index_use_counter = "idx_scan in pg_stat_user_indexes",
    .statement_count_limit = "pg_stat_statements.max",
    .longer_statement_texts = "Load pg_stat_statements, or raise track_activity_query_size.",
    .moving_the_log = "Stop the server to move pg_wal, and link to it from its place."};

}  // namespace headroom
