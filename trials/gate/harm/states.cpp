#include "trials/gate/harm/states.h"

#include <algorithm>

#include <fmt/core.h>

#include "db/require.h"
#include "model/traits.h"
#include "sql/idiom.h"
#include "sql/quote.h"

namespace headroom::gate {
namespace {

constexpr double kMostStates = 20;

// As SQL. Empty for a column that has no states.
std::string state_of(const Column& column, Dialect dialect) {
  std::string name = sql_name(column.name, dialect);
  const auto is_a = [&](const char* word) { return column.type.find(word) != std::string::npos; };
  if (is_a("timestamp") || is_a("datetime")) {
    return fmt::format(
        "CASE WHEN {0} > CURRENT_TIMESTAMP THEN 'ahead' WHEN {0} IS NOT NULL THEN 'set' END", name);
  }
  const bool has_few = column.closed || column.distinct_values.value_or(INFINITY) <= kMostStates;
  // Keys differ between any two runs, however few of them the store has.
  if (has_few && column.sortable && !column.last_key && !is_a("uuid")) return name;
  return column.nullable ? fmt::format("CASE WHEN {} IS NOT NULL THEN 'set' END", name) : "";
}

}  // namespace

StateCounter::StateCounter(const Run& baseline) {
  for (const Statement& statement : baseline.statements) {
    if (!statement.shape) continue;
    for (const Access& access : statement.shape->accesses) add(access, baseline.catalog);
  }
}

void StateCounter::add(const Access& access, const Catalog& catalog) {
  constexpr double kFewestWrites = 20;
  const Dialect dialect = catalog.dialect;
  const Table* table = catalog.find_table(access.table);
  if (!table || table->activity.inserts + table->activity.updates == 0) return;
  // Elsewhere the schema is the database, which differs in each copy.
  const std::string from = traits_of(dialect).schemas ? sql_name(table->name, dialect)
                                                      : sql_name(table->name.name, dialect);
  for (const Filter& filter : access.filters) {
    const Column* column = find_column(*table, filter.column);
    const std::string state = column ? state_of(*column, dialect) : "";
    if (state.empty() || filter.comparison == Comparison::join) continue;
    queries_[{table->name.label() + "." + filter.column}] =
        fmt::format("SELECT {0}, count(*) FROM {1} GROUP BY {0}", state, from);
  }
  if (access.write == Write::none && table->activity.inserts >= kFewestWrites &&
      table->activity.deletes == 0) {
    queries_[{table->name.label(), {}, true}] = "SELECT count(*) FROM " + from;
  }
  if (table->activity.updates < kFewestWrites) return;
  for (const std::string& column : access.columns_written) {
    queries_[{table->name.label() + "." + column, {}, true}] = fmt::format(
        "SELECT {} FROM {}", idiom_of(dialect).checksum({sql_name(column, dialect)}), from);
  }
}

StateCounts StateCounter::count(db::Database& database) const {
  constexpr std::size_t kExactInADouble = 1ULL << 50U;
  StateCounts counts;
  if (queries_.empty()) return counts;
  const auto session = db::open_session(database);
  for (const auto& [of, sql] : queries_) {
    const db::Result result = session->run(sql, {}, db::Fetch::rows);
    if (static_cast<double>(result.rows.size()) > 2 * kMostStates) continue;
    for (const db::Row& row : result.rows) {
      if (of.is_checksum) {
        counts[of] = static_cast<double>(std::hash<db::Value>()(row.at(0)) % kExactInADouble);
      } else {
        counts[{of.column, row.at(0)}] = db::number(row.at(1));
      }
    }
  }
  return counts;
}

StateCounts gains(const StateCounts& start, StateCounts end) {
  for (const auto& [state, rows] : start) {
    const auto first = end.lower_bound({state.column});
    const bool is_there = first != end.end() && first->first.column == state.column;
    if (state.is_checksum ? end.contains(state) : is_there) end[state] -= rows;
  }
  return end;
}

}  // namespace headroom::gate
