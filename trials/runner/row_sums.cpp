#include "trials/runner/row_sums.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"
#include "model/traits.h"
#include "sql/idiom.h"
#include "sql/quote.h"

namespace headroom::trials {
namespace {

void add_row_sums(db::Session& session, const Table& table, const Catalog& catalog, RowSums& sums) {
  const auto quoted = [&](const std::string& name) { return sql_name(name, catalog.dialect); };
  const auto checksum = idiom_of(catalog.dialect).checksum;
  std::vector<std::string> key;
  for (const Index* index : catalog.indexes_on(table.name)) {
    if (key.empty() && index->unique)
      std::ranges::transform(index->columns, std::back_inserter(key), quoted);
  }
  // Elsewhere the schema is the database, which differs in each copy.
  const bool has_schemas = traits_of(catalog.dialect).schemas;
  const std::string name = has_schemas ? table.name.label() : table.name.name;
  const std::string from =
      (has_schemas ? quoted(table.name.schema) + "." : "") + quoted(table.name.name);
  const auto ask = [&](const std::vector<std::string>& list) {
    return db::require(session, "read the rows of " + name,
                       fmt::format("SELECT {} FROM {}", joined(list), from))
        .rows.at(0);
  };
  sums[{name, "", Summed::Of::rows}] = ask({"count(*)"}).at(0);
  for (const Column& column : table.columns) {
    const std::string value = quoted(column.name);
    std::vector<std::string> by_key = key;
    by_key.push_back(value);
    const db::Row row = ask({"count(" + value + ")", checksum({value}), checksum(by_key)});
    sums[{name, column.name, Summed::Of::values_set}] = row.at(0);
    sums[{name, column.name, Summed::Of::values}] = row.at(1);
    sums[{name, column.name, Summed::Of::values_by_key}] = row.at(2);
  }
}

}  // namespace

RowSums row_sums_of(db::Session& session, const Catalog& catalog) {
  RowSums sums;
  for (const Table& table : catalog.tables) add_row_sums(session, table, catalog, sums);
  return sums;
}

std::set<Summed> unequal_sums(const RowSums& one, const RowSums& other) {
  RowSums unequal;
  std::ranges::set_symmetric_difference(one, other, std::inserter(unequal, unequal.end()));
  std::set<Summed> keys;
  for (const auto& [key, sum] : unequal) keys.insert(key);
  return keys;
}

std::string difference_in(const Summed& sum) {
  return sum.column.empty() ? "it leaves another number of rows in " + sum.table
                            : "it leaves other values in " + sum.table + "." + sum.column;
}

}  // namespace headroom::trials
