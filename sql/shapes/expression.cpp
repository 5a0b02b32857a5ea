#include "sql/shapes/expression.h"

#include <algorithm>

#include "base/text.h"
#include "sql/shapes/identifier.h"

namespace headroom::shapes {
namespace {

using postgres::identifier;
using Sql = std::optional<std::string>;

bool is_made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

std::string qualified_name(const Node& parts) {
  std::vector<std::string> names;
  for (const Node& part : parts) {
    if (part.text != "pg_catalog") names.push_back(identifier(part.text));
  }
  return joined(names, ".");
}

const std::string& type_of(const Node& cast) { return cast["typeName"]["names"].back().text; }

std::vector<std::string> items_of_array_literal(std::string_view literal) {
  if (!literal.starts_with("'{") || !literal.ends_with("}'")) return {};
  std::string_view rest = literal.substr(2, literal.size() - 4);
  if (rest.find_first_of("\"\\{") != std::string_view::npos) return {};
  std::vector<std::string> items;
  while (!rest.empty()) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    items.push_back("'" + std::string(trimmed(rest.substr(0, comma))) + "'");
    rest.remove_prefix(std::min(comma + 1, rest.size()));
  }
  return items;
}

Sql operand_sql(const Node& node) {
  const Node& bare = without_text_casts(node);
  const Sql sql = expression_sql(bare);
  return sql && bare.kind == "A_Expr" ? "(" + *sql + ")" : sql;
}

Sql call_sql(const std::string& name, const Node& arguments) {
  std::vector<std::string> parts;
  for (const Node& argument : arguments) {
    const Sql sql = expression_sql(without_text_casts(argument));
    if (!sql) return std::nullopt;
    parts.push_back(*sql);
  }
  return name + "(" + joined(parts) + ")";
}

Sql operator_sql(const Node& node) {
  const Sql left = operand_sql(node["lexpr"]);
  const Sql right = operand_sql(node["rexpr"]);
  if (node["kind"].text != "AEXPR_OP" || !left || !right) return std::nullopt;
  return *left + " " + node["name"].back().text + " " + *right;
}

Sql cast_sql(const Node& node) {
  const Node& type = node["typeName"];
  const Sql operand = operand_sql(node["arg"]);
  if (!operand || type["typmods"] || type["arrayBounds"]) return std::nullopt;
  return *operand + "::" + qualified_name(type["names"]);
}

}  // namespace

std::optional<std::string> literal_of(const Node& node) {
  if (node.kind == "A_Const") return node.text == "NULL" ? Sql() : node.text;
  if (node.kind != "TypeCast") return std::nullopt;
  Sql literal = literal_of(node["arg"]);
  // The server writes -1 as '-1'::integer.
  const bool is_integer =
      type_of(node) == "int2" || type_of(node) == "int4" || type_of(node) == "int8";
  if (literal && is_integer && is_made_of(*literal, "'-0123456789")) std::erase(*literal, '\'');
  return literal;
}

std::vector<std::string> literals_of(const Node& list) {
  if (list.kind == "TypeCast") return literals_of(list["arg"]);
  if (list.kind == "A_Const") return items_of_array_literal(list.text);
  if (list.kind != "List" && list.kind != "A_ArrayExpr") return {};
  std::vector<std::string> literals;
  for (const Node& item : list.kind == "List" ? list : list["elements"]) {
    const Sql literal = literal_of(item);
    if (!literal) return {};
    literals.push_back(*literal);
  }
  return literals;
}

const Node& without_text_casts(const Node& node) {
  const bool is_cast = node.kind == "TypeCast" && type_of(node) == "text";
  return is_cast ? without_text_casts(node["arg"]) : node;
}

std::optional<std::string> expression_sql(const Node& node) {
  if (Sql literal = literal_of(node)) return literal;
  if (node.kind == "ColumnRef") return identifier(node["fields"].back().text);
  if (node.kind == "A_Expr") return operator_sql(node);
  if (node.kind == "TypeCast") return cast_sql(node);
  if (node.kind == "CoalesceExpr") return call_sql("coalesce", node["args"]);
  if (node.kind == "FuncCall" && node["args"] && !node["over"]) {
    return call_sql(qualified_name(node["funcname"]), node["args"]);
  }
  return std::nullopt;
}

Key directed_key(const Node& direction, const Node& nulls) {
  Key key{.descending = direction.text == "SORTBY_DESC"};
  if (nulls.text == (key.descending ? "SORTBY_NULLS_LAST" : "SORTBY_NULLS_FIRST")) {
    key.nulls_first = !key.descending;
  }
  return key;
}

}  // namespace headroom::shapes
