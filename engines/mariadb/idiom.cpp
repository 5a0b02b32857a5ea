#include "sql/idiom.h"

#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "sql/quote.h"

#pragma GCC diagnostic error "-Wmissing-field-initializers"

namespace headroom {
namespace mariadb {
namespace {

std::string set_timeout(const TimeoutSetting& it) {
  const double seconds = to_seconds(it.limit);
  // To InnoDB, 0 is no wait at all.
  return it.is_for_locks ? fmt::format("SET innodb_lock_wait_timeout = {:.0f}",
                                       seconds == 0 ? 1e8 : std::ceil(seconds))
                         : fmt::format("SET max_statement_time = {:.6f}", seconds);
}

std::string checksum(const std::vector<std::string>& columns) {
  return fmt::format("sum(crc32(concat_ws('|', {})))", joined(columns));
}

// MODIFY restates the whole column.
Snippet widen_key(const Table& /*table*/, const Column& key,
                  const std::vector<KeyHolder>& holders) {
  std::string sql;
  for (const auto& [table, column] : holders) {
    sql += fmt::format(
        "ALTER TABLE {} MODIFY {} bigint{} {}{};\n", sql_name(table->name, Dialect::mariadb),
        sql_name(column->name, Dialect::mariadb),
        column->type.ends_with("unsigned") ? " unsigned" : "",
        column->nullable ? "NULL" : "NOT NULL", column == &key ? " AUTO_INCREMENT" : "");
  }
  return {"In a maintenance window, with the constraints on these columns dropped meanwhile", sql,
          ""};
}

std::vector<Snippet> client_timeouts(const Timeouts& timeouts) {
  const long long connect = whole_seconds(timeouts.connect_ms);
  return {
      {fmt::format("MariaDB, with connect_timeout={} on the client", connect),
       fmt::format("SET SESSION max_statement_time = {};", whole_seconds(timeouts.statement_ms)),
       "MariaDB"},
      {fmt::format("MySQL (limits SELECT only), with connect_timeout={} on the client", connect),
       fmt::format("SET SESSION max_execution_time = {:.0f};", timeouts.statement_ms), "MySQL"}};
}

}  // namespace
}  // namespace mariadb

const Idiom kMariadbIdiom{
    .begin = "BEGIN",
    .begin_writing = "BEGIN",
    .list_brackets = "[]",
    .timeout_unit = "s",
    .set_timeout = mariadb::set_timeout,
    .checksum = mariadb::checksum,
    .file_opening = [](std::string_view /*changes*/) { return std::string(); },
    .delete_batch = "DELETE FROM {table} WHERE :expired LIMIT 1000;",
    .lock_in_order = "SELECT 1 FROM {table} WHERE :wanted ORDER BY {key} FOR UPDATE;",
    .row_address = "",
    .skip_locked = "FOR UPDATE SKIP LOCKED",
    .try_lock = "a timeout of 0",
    .widen_key = mariadb::widen_key,
    .client_timeouts = mariadb::client_timeouts,
    .index_use_counter = "",
    .statement_count_limit = "performance_schema_digests_size",
    .longer_statement_texts = "",
    .moving_the_log = "The log can be moved only while the store is closed."};

}  // namespace headroom
