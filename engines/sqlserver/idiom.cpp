#include "sql/idiom.h"

#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "sql/quote.h"

#pragma GCC diagnostic error "-Wmissing-field-initializers"

namespace headroom {
namespace sqlserver {
namespace {

std::string set_timeout(const TimeoutSetting& it) {
  return fmt::format("SET LOCK_TIMEOUT {:.0f}",
                     it.limit.count() == 0 ? -1 : std::ceil(to_ms(it.limit)));
}

std::string checksum(const std::vector<std::string>& columns) {
  return fmt::format("checksum_agg(binary_checksum({}))", joined(columns));
}

std::string file_opening(std::string_view /*changes*/) {
  return "SET QUOTED_IDENTIFIER ON;\nSET XACT_ABORT ON;\n";
}

// ALTER COLUMN restates the whole column.
Snippet widen_key(const Table& /*table*/, const Column& /*key*/,
                  const std::vector<KeyHolder>& holders) {
  std::string sql;
  for (const auto& [table, column] : holders) {
    sql += fmt::format(
        "ALTER TABLE {} ALTER COLUMN {} bigint {};\n", sql_name(table->name, Dialect::sqlserver),
        sql_name(column->name, Dialect::sqlserver), column->nullable ? "NULL" : "NOT NULL");
  }
  return {"In a maintenance window, with the constraints on these columns dropped meanwhile", sql,
          ""};
}

std::vector<Snippet> client_timeouts(const Timeouts& timeouts) {
  const long long connect = whole_seconds(timeouts.connect_ms);
  const long long command = whole_seconds(timeouts.statement_ms);
  return {
      {"Microsoft.Data.SqlClient 2.1 or later",
       fmt::format("Connect Timeout={};Command Timeout={}", connect, command),
       "Microsoft.Data.SqlClient"},
      {"System.Data.SqlClient, in code: it rejects Command Timeout in a connection string",
       fmt::format("builder.ConnectTimeout = {};\ncommand.CommandTimeout = {};", connect, command),
       "System.Data.SqlClient"}};
}

}  // namespace
}  // namespace sqlserver

const Idiom kSqlServerIdiom{
    .begin = "BEGIN TRANSACTION",
    .begin_writing = "BEGIN TRANSACTION",
    .list_brackets = "[]",
    .timeout_unit = "ms",
    .set_timeout = sqlserver::set_timeout,
    .checksum = sqlserver::checksum,
    .file_opening = sqlserver::file_opening,
    .delete_batch = "DELETE TOP (1000) FROM {table} WITH (ROWLOCK) WHERE :expired;",
    .lock_in_order = "SELECT 1 FROM {table} WITH (UPDLOCK, ROWLOCK) WHERE :wanted ORDER BY {key};",
    .row_address = "",
    .skip_locked = "the hints UPDLOCK, READPAST and ROWLOCK",
    .try_lock = "a timeout of 0",
    .widen_key = sqlserver::widen_key,
    .client_timeouts = sqlserver::client_timeouts,
    .index_use_counter = "",
    .statement_count_limit = "",
    .longer_statement_texts = "",
    .moving_the_log = "The log can be moved only while the store is closed."};

}  // namespace headroom
