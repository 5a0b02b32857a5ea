#include "sql/shapes/conditions.h"
#include "sql/shapes/dialects/other_dialects.h"
#include "sql/shapes/expression.h"
#include "sql/shapes/shape.h"
#include "sql/tokens.h"

namespace headroom::shapes {
namespace {

// In a definition every name is a column of the table.
Source columns_mentioned(const Node& statement) {
  Source table;
  walk(statement, [&](const Node& node) {
    const Node& name = node.kind == "IndexElem" ? node["name"] : node["fields"].back();
    if (name && !table.find(name.text)) table.columns.push_back({.name = name.text});
    return true;
  });
  return table;
}

}  // namespace

void parse_definition(Index& index) {
  index.keys.clear();
  index.included.clear();
  index.filters.clear();
  index.columns.clear();
  const std::optional<Node> tree = parse(index.definition);
  index.plain_keys = tree && tree->front().kind == "IndexStmt";
  if (!index.plain_keys) return;

  const Node& statement = tree->front();
  index.method = statement["accessMethod"].text;
  for (const Node& element : statement["indexParams"]) {
    Key key = directed_key(element["ordering"], element["nulls_ordering"]);
    key.column = element["name"].text;
    const std::optional<std::string> expression = expression_sql(element["expr"]);
    // An expression that we cannot write out must not pass for the same as another.
    if (element["expr"]) key.expression = expression.value_or("?");
    if (element["opclass"] || element["collation"] || (element["expr"] && !expression)) {
      index.plain_keys = false;
    }
    index.keys.push_back(std::move(key));
  }
  for (const Node& element : statement["indexIncludingParams"]) {
    index.included.push_back(element["name"].text);
  }

  const Scope scope{.sources = {columns_mentioned(statement)}};
  for (const Output& column : scope.sources.front().columns) index.columns.push_back(column.name);
  for (const Condition& condition : conditions_of(statement["whereClause"], scope)) {
    index.filters.push_back(condition.filter);
  }
  if (index.predicate.empty() && statement["whereClause"]) {
    const std::vector<Token> tokens = scan(index.definition, Dialect::postgres);
    index.predicate = text_of(Tokens(tokens).subspan(find_outermost(tokens, {"where"}) + 1));
  }
}

void parse_definition(Index& index, const Catalog& catalog) {
  syntax_of(catalog.dialect).is_parsed ? parse_definition(index)
                                       : parse_definition_in_dialect(index, catalog);
}

}  // namespace headroom::shapes
