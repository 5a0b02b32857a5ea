#include "trials/gate/harm/states.h"

#include <algorithm>

#include <fmt/core.h>

#include "db/require.h"
#include "model/traits.h"
#include "sql/quote.h"

namespace headroom::gate {
namespace {

constexpr double kMostStates = 20;

// Empty for a column that has no states.
std::string count_by_state(const Table& table, const Column& column, Dialect dialect) {
  const bool has_few = column.closed || column.distinct_values.value_or(INFINITY) <= kMostStates;
  // Times and keys differ between any two runs, however few of them the store has.
  const bool is_label = column.sortable && !column.last_key &&
                        std::ranges::none_of(std::array{"time", "date", "uuid"}, [&](auto word) {
                          return column.type.find(word) != std::string::npos;
                        });
  if ((!has_few || !is_label) && !column.nullable) return "";
  const std::string name = sql_name(column.name, dialect);
  const std::string state =
      has_few && is_label ? name : fmt::format("CASE WHEN {} IS NOT NULL THEN 1 END", name);
  // Elsewhere the schema is the database, which differs in each copy.
  const std::string from = traits_of(dialect).schemas ? sql_name(table.name, dialect)
                                                      : sql_name(table.name.name, dialect);
  return fmt::format("SELECT {0}, count(*) FROM {1} GROUP BY {0}", state, from);
}

}  // namespace

StateCounter::StateCounter(const Run& baseline) {
  const Catalog& catalog = baseline.catalog;
  for (const Statement& statement : baseline.statements) {
    if (!statement.shape) continue;
    for (const Access& access : statement.shape->accesses) {
      const Table* table = catalog.find_table(access.table);
      if (!table || table->activity.inserts + table->activity.updates == 0) continue;
      for (const Filter& filter : access.filters) {
        const Column* column = find_column(*table, filter.column);
        if (!column || filter.comparison == Comparison::join) continue;
        if (std::string sql = count_by_state(*table, *column, catalog.dialect); !sql.empty())
          queries_[table->name.label() + "." + column->name] = std::move(sql);
      }
    }
  }
}

StateCounts StateCounter::count(db::Database& database) const {
  StateCounts counts;
  if (queries_.empty()) return counts;
  const auto session = db::open_session(database);
  for (const auto& [column, sql] : queries_) {
    const db::Result result = session->run(sql, {}, db::Fetch::rows);
    if (static_cast<double>(result.rows.size()) > 2 * kMostStates) continue;
    for (const db::Row& row : result.rows) counts[{column, row.at(0)}] = db::number(row.at(1));
  }
  return counts;
}

StateCounts gains(const StateCounts& start, StateCounts end) {
  for (const auto& [state, rows] : start) {
    const auto first = end.lower_bound({state.column});
    if (first != end.end() && first->first.column == state.column) end[state] -= rows;
  }
  return end;
}

}  // namespace headroom::gate
