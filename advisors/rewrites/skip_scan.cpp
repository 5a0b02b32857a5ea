#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "base/text.h"
#include "sql/shapes/identifier.h"

// DISTINCT reads every row, and a skip scan one for each value.
namespace headroom::advisors::rewrites {
namespace {

// The columns that the query lists once for each of their values. Empty where it does more.
Columns listed_columns(const Node& select, const NamedTable& named) {
  const Columns columns = named.columns_listed(select["targetList"]);
  const Node& groups = select["groupClause"];
  const bool is_distinct = select["distinctClause"] && !select["distinctClause"].front() && !groups;
  const bool is_grouped = std::ranges::is_permutation(named.columns_listed(groups), columns) ||
                          (columns.size() == 1 && groups.size() == 1 && groups.front().text == "1");
  return (is_distinct || is_grouped) && !select["havingClause"] &&
                 calls_in(select["sortClause"]).empty()
             ? columns
             : Columns();
}

}  // namespace

std::vector<Rewritten> skip_scan(const Written& statement, const Catalog& catalog) {
  std::vector<Rewritten> forms;
  for (const Node* select : statement.nodes("SelectStmt")) {
    const std::optional<NamedTable> named = only_table(*select, catalog);
    const Columns columns = named ? listed_columns(*select, *named) : Columns();
    if (columns.empty()) continue;
    const Clauses clauses = statement.clauses_of(*select);
    // Inside, a test of the values alone would have a hop scan all the rows that fail it.
    std::vector<std::string> of_rows;
    std::vector<std::string> of_values;
    for (const Tokens conjunct : shapes::split_conjuncts(clauses.where)) {
      const bool is_of_values = std::ranges::all_of(
          named->columns_in(Written::expression(conjunct)),
          [&](const Column* one) { return std::ranges::count(columns, one) > 0; });
      (is_of_values ? of_values : of_rows).push_back(statement.text(conjunct));
    }
    std::string values = each_value_of(*named, columns, of_rows);
    if (values.empty()) continue;
    if (columns.front()->nullable) {
      of_rows.push_back(named->sql_of(columns) + " IS NULL");
      values += fmt::format("\n    UNION ALL (SELECT {} FROM {}{} LIMIT 1)", named->sql_of(columns),
                            named->from, where_all(of_rows));
    }
    std::vector<std::string> names;
    for (const Column* column : columns) names.push_back(postgres::identifier(column->name));
    forms.push_back(
        {statement.with(shapes::through(clauses.from, clauses.where),
                        fmt::format("(\n    {}) AS {} ({}){}", values, named->alias_sql(),
                                    joined(names), where_all(of_values))),
         fmt::format(
             "Find the distinct values of {} with a skip scan, which reads one row for each.",
             joined(names)),
         "It returns the same rows. It is slower than DISTINCT where most rows have a value of "
         "their own."});
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
