#include "loadgen/replay/store_tables.h"

#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"
#include "sql/quote.h"

namespace headroom::loadgen {
namespace {

constexpr std::string_view kPurpose = "look for the log's rows in the store";

constexpr const char* kColumnsSql = R"(
SELECT attname, quote_literal(pg_get_serial_sequence($1::text, attname)) FROM pg_attribute
 WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum)";

constexpr const char* kUniqueKeysSql = R"(
SELECT indexrelid, attname FROM pg_index
  JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])
 WHERE indrelid = $1::regclass AND indisunique AND indpred IS NULL AND indexprs IS NULL)";

constexpr const char* kParentsSql = R"(
SELECT own.attname, confrelid::regclass::text, other.attname, confdeltype = 'c' FROM pg_constraint
  JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = conkey[1]
  JOIN pg_attribute other ON other.attrelid = confrelid AND other.attnum = confkey[1]
 WHERE conrelid = $1::regclass AND contype = 'f')";

}  // namespace

StoreTable* StoreTables::find(const std::string& written) {
  const auto [known, is_new] = found_.try_emplace(written, nullptr);
  if (!is_new) return known->second;
  const db::Result named =
      session_.run("SELECT to_regclass($1)::text", db::Row{written}, db::Fetch::rows);
  if (named.rows.empty() || !named.rows[0][0]) return nullptr;
  const auto [table, is_unread] = tables_.try_emplace(*named.rows[0][0]);
  known->second = &table->second;
  table->second.name = table->first;
  if (is_unread) read(table->second);
  return known->second;
}

void StoreTables::read(StoreTable& table) {
  const auto rows_of = [&](const char* sql) {
    return db::require(session_, kPurpose, sql, {table.name}).rows;
  };
  std::map<db::Value, std::vector<std::string>> keys;
  for (const db::Row& row : rows_of(kUniqueKeysSql)) keys[row[0]].push_back(row[1].value_or(""));
  for (const auto& [index, columns] : keys) table.unique_keys.push_back(columns);
  for (const db::Row& row : rows_of(kColumnsSql)) {
    table.columns.push_back(row[0].value_or(""));
    if (!row[1] || std::ranges::count(table.unique_keys, std::vector{table.columns.back()}) == 0)
      continue;
    table.serial = table.columns.back();
    table.sequence = *row[1];
  }
  for (const db::Row& row : rows_of(kParentsSql)) {
    StoreTable* parent = find(row[1].value_or(""));
    if (parent && row[2] == parent->serial) table.parents[row[0].value_or("")] = parent;
    table.loses_rows |= row[3] == "t";
  }
}

std::optional<bool> StoreTables::has_row(const StoreTable& table, const Key& key) {
  std::vector<std::string> tests;
  db::Row values;
  for (const auto& [column, value] : key) {
    values.emplace_back(value);
    tests.push_back(fmt::format("{} = ${}", in_quotes(column, '"'), values.size()));
  }
  const db::Result result =
      session_.run(fmt::format("SELECT FROM {} WHERE {}", table.name, joined(tests, " AND ")),
                   values, db::Fetch::count);
  return result.ok() ? std::optional(result.row_count > 0) : std::nullopt;
}

std::int64_t StoreTables::highest_serial(const StoreTable& table) {
  const std::string sql =
      fmt::format("SELECT max({}) FROM {}", in_quotes(table.serial, '"'), table.name);
  return db::integer(db::require(session_, kPurpose, sql).rows.at(0).at(0));
}

void StoreTables::rewind(const StoreTable& table, std::int64_t key) {
  db::require(session_, kPurpose,
              fmt::format("SELECT setval({0}, {1}, false) WHERE pg_sequence_last_value({0}) >= {1}",
                          table.sequence, key));
}

}  // namespace headroom::loadgen
