#include "sql/idiom.h"

#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "sql/quote.h"

#pragma GCC diagnostic error "-Wmissing-field-initializers"

namespace headroom {
namespace mariadb {
namespace {

// To InnoDB, 0 is no wait at all.
std::string set_lock_timeout(Duration limit) {
  return fmt::format("SET innodb_lock_wait_timeout = {:.0f}",
                     limit == Duration(0) ? 1e8 : std::ceil(to_seconds(limit)));
}

std::string set_timeout(const TimeoutSetting& it) {
  return it.is_for_locks ? set_lock_timeout(it.limit)
                         : fmt::format("SET max_statement_time = {:.6f}", to_seconds(it.limit));
}

std::string set_mysql_timeout(const TimeoutSetting& it) {
  return it.is_for_locks
             ? set_lock_timeout(it.limit)
             : fmt::format("SET max_execution_time = {:.0f}", std::ceil(to_ms(it.limit)));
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
  return {
      {fmt::format("MariaDB, with connect_timeout={} on the client",
                   whole_seconds(timeouts.connect_ms)),
       fmt::format("SET SESSION max_statement_time = {};", whole_seconds(timeouts.statement_ms)),
       "MariaDB"}};
}

std::vector<Snippet> mysql_client_timeouts(const Timeouts& timeouts) {
  return {{fmt::format("MySQL (limits SELECT only), with connect_timeout={} on the client",
                       whole_seconds(timeouts.connect_ms)),
           fmt::format("SET SESSION max_execution_time = {:.0f};", timeouts.statement_ms),
           "MySQL"}};
}

constexpr Idiom kIdiom{
    .begin = "BEGIN",
    .begin_writing = "BEGIN",
    .list_brackets = "[]",
    .timeout_unit = "s",
    .set_timeout = set_timeout,
    .checksum = checksum,
    .file_opening = [](std::string_view /*changes*/) { return std::string(); },
    .delete_batch = "DELETE FROM {table} WHERE :expired LIMIT 1000;",
    .lock_in_order = "SELECT 1 FROM {table} WHERE :wanted ORDER BY {key} FOR UPDATE;",
    .row_address = "",
    .skip_locked = "FOR UPDATE SKIP LOCKED",
    .try_lock = "a timeout of 0",
    .widen_key = widen_key,
    .client_timeouts = client_timeouts,
    .index_use_counter = "",
    .statement_count_limit = "performance_schema_digests_size",
    .longer_statement_texts = "",
    .moving_the_log = "The log can be moved only while the store is closed."};

constexpr Idiom as_on_mysql(Idiom idiom) {
  idiom.timeout_unit = "ms";
  idiom.set_timeout = set_mysql_timeout;
  idiom.client_timeouts = mysql_client_timeouts;
  idiom.index_use_counter = "performance_schema.table_io_waits_summary_by_index_usage";
  return idiom;
}

}  // namespace
}  // namespace mariadb

const Idiom kMariadbIdiom = mariadb::kIdiom;
const Idiom kMysqlIdiom = mariadb::as_on_mysql(mariadb::kIdiom);

}  // namespace headroom
