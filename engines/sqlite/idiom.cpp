#include "sql/idiom.h"

#include <cmath>

#include <fmt/core.h>

#include "base/text.h"

#pragma GCC diagnostic error "-Wmissing-field-initializers"

namespace headroom {
namespace sqlite {
namespace {

std::string set_timeout(const TimeoutSetting& it) {
  return fmt::format("PRAGMA busy_timeout = {:.0f}",
                     it.limit.count() == 0 ? 2e9 : std::ceil(to_ms(it.limit)));
}

// It has no hash, but reads a table in the order of its key.
std::string checksum(const std::vector<std::string>& columns) {
  return fmt::format("group_concat(quote({}))", joined(columns, ") || quote("));
}

std::string file_opening(std::string_view /*changes*/) {
  return "-- Wait for the scheduler's writes, in place of failing at once.\n"
         "PRAGMA busy_timeout = 60000;\n";
}

Snippet widen_key(const Table& /*table*/, const Column& /*key*/,
                  const std::vector<KeyHolder>& /*holders*/) {
  return {"In the scheduler's own code", "SQLite's integers have 64 bits, whatever their type.",
          ""};
}

std::vector<Snippet> client_timeouts(const Timeouts& timeouts) {
  return {{"SQLite, on each connection. It has no statement timeout: call sqlite3_interrupt()",
           fmt::format("PRAGMA busy_timeout = {:.0f};", timeouts.lock_ms), ""}};
}

}  // namespace
}  // namespace sqlite

const Idiom kSqliteIdiom{.begin = "BEGIN",
                         .begin_writing = "BEGIN IMMEDIATE",
                         .list_brackets = "[]",
                         .timeout_unit = "ms",
                         .set_timeout = sqlite::set_timeout,
                         .checksum = sqlite::checksum,
                         .file_opening = sqlite::file_opening,
                         .delete_batch =
                             "DELETE FROM {table} WHERE ({key}) IN (\n"
                             "  SELECT {key} FROM {table} WHERE :expired LIMIT 1000);",
                         .lock_in_order = "BEGIN IMMEDIATE;",
                         .row_address = "rowid",
                         .skip_locked = "BEGIN IMMEDIATE",
                         .try_lock = "a timeout of 0",
                         .widen_key = sqlite::widen_key,
                         .client_timeouts = sqlite::client_timeouts,
                         .index_use_counter = "",
                         .statement_count_limit = "",
                         .longer_statement_texts = "",
                         .moving_the_log = "The log can be moved only while the store is closed."};

}  // namespace headroom
