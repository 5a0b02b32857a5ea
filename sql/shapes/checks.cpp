#include "sql/shapes/checks.h"

#include <algorithm>

#include "sql/shapes/shape.h"
#include "sql/tokens.h"

namespace headroom::shapes {
namespace {

// NULL is one more value of the list in `state IS NULL OR state IN (...)`.
std::string with_null_as_value(Tokens condition) {
  std::string sql;
  for (std::size_t i = 0; i < condition.size(); ++i) {
    const bool tests_null = condition[i].is("is") && token_at(condition, i + 1).is("null");
    if (condition[i].spaced) sql += ' ';
    sql += tests_null ? "= 0" : condition[i].text;
    if (tests_null) ++i;
  }
  return sql;
}

// A CHECK reads like the predicate of an index.
std::vector<Filter> filters_of_check(Tokens condition, const Table& table, Dialect dialect) {
  const std::string predicate = with_null_as_value(condition);
  Index index{.table = table.name,
              .predicate = predicate,
              .definition = "CREATE INDEX i ON t (k) WHERE " + predicate};
  parse_definition(index, {.tables = {table}, .dialect = dialect});
  return index.filters;
}

}  // namespace

void close_listed_columns(Table& table, std::string_view sql, Dialect dialect) {
  const std::vector<Token> tokens = scan(sql, dialect);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (!tokens[i].is("check") || !tokens[i + 1].is("(")) continue;
    const Tokens rest = Tokens(tokens).subspan(i + 2);
    for (const Filter& filter :
         filters_of_check(rest.first(find_outermost(rest, {")"})), table, dialect)) {
      const bool lists =
          filter.comparison == Comparison::equal || filter.comparison == Comparison::any_of;
      const auto column = std::ranges::find(table.columns, filter.column, &Column::name);
      if (lists && !filter.constants.empty() && filter.expression.empty() &&
          column != table.columns.end()) {
        column->closed = true;
      }
    }
  }
}

void close_by_domain(Column& column, std::string_view sql) {
  Table domain{.columns = {{.name = "value"}}};
  close_listed_columns(domain, sql, Dialect::postgres);
  column.closed |= domain.columns.front().closed;
}

}  // namespace headroom::shapes
