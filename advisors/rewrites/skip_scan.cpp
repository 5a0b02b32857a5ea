#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "sql/shapes/identifier.h"

namespace headroom::advisors::rewrites {
namespace {

// The one column that the query lists once for each of its values. Null where it does more.
const Column* listed_column(const Node& select, const NamedTable& named) {
  const Node& targets = select["targetList"];
  const Node& groups = select["groupClause"];
  const Column* column = targets.size() == 1 ? named.column_of(targets.front()["val"]) : nullptr;
  const bool is_distinct = select["distinctClause"] && !select["distinctClause"].front() && !groups;
  const bool is_grouped = groups.size() == 1 &&
                          (named.column_of(groups.front()) == column || groups.front().text == "1");
  return (is_distinct || is_grouped) && !select["havingClause"] &&
                 calls_in(select["sortClause"]).empty()
             ? column
             : nullptr;
}

}  // namespace

std::vector<Rewritten> skip_scan(const Written& statement, const Catalog& catalog) {
  std::vector<Rewritten> forms;
  for (const Node* select : statement.nodes("SelectStmt")) {
    const std::optional<NamedTable> named = only_table(*select, catalog);
    const Column* column = named ? listed_column(*select, *named) : nullptr;
    if (!column) continue;
    const Clauses clauses = statement.clauses_of(*select);
    // Inside, a test of the value alone would have a hop scan all the rows that fail it.
    std::vector<std::string> of_rows;
    std::vector<std::string> of_values;
    for (const Tokens conjunct : shapes::split_conjuncts(clauses.where)) {
      const bool is_of_value =
          named->columns_in(Written::expression(conjunct)) == std::vector{column};
      (is_of_value ? of_values : of_rows).push_back(statement.text(conjunct));
    }
    std::string values = each_value_of(*named, *column, of_rows);
    if (column->nullable) {
      const std::string value = named->sql_of(column->name);
      of_rows.push_back(value + " IS NULL");
      values += fmt::format("\n    UNION ALL (SELECT {} FROM {}{} LIMIT 1)", value, named->from,
                            where_all(of_rows));
    }
    forms.push_back(
        {statement.with(shapes::through(clauses.from, clauses.where),
                        fmt::format("(\n    {}) AS {} ({}){}", values, named->alias_sql(),
                                    postgres::identifier(column->name), where_all(of_values))),
         fmt::format(
             "Find the distinct values of {} with a skip scan, which reads one row for each.",
             column->name),
         "It returns the same rows. It is slower than DISTINCT where most rows have a value of "
         "their own."});
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
