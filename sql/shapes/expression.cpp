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

class ExpressionWriter {
 public:
  explicit ExpressionWriter(const std::vector<std::string>& not_text) : not_text_(not_text) {}

  Sql sql_of(const Node& node) {
    const std::string sql = written(node);
    return is_whole_ ? Sql(sql) : std::nullopt;
  }

 private:
  std::string written(const Node& node) {
    if (node.kind == "A_Const") return node.text;
    if (Sql literal = literal_of(node)) return *literal;
    if (node.kind == "ColumnRef") return identifier(node["fields"].back().text);
    if (node.kind == "A_Expr") return operation(node);
    if (node.kind == "BoolExpr") return logic(node);
    if (node.kind == "TypeCast") return cast(node);
    if (node.kind == "CaseExpr") return choice(node);
    if (node.kind == "NullTest" || node.kind == "BooleanTest") {
      std::string test = node["nulltesttype"].text + node["booltesttype"].text;  // IS_NOT_TRUE
      std::ranges::replace(test, '_', ' ');
      return operand(node["arg"]) + " " + test;
    }
    if (node.kind == "CoalesceExpr") return call("coalesce", node["args"]);
    if (node.kind == "MinMaxExpr")
      return call(node["op"].text == "IS_LEAST" ? "least" : "greatest", node["args"]);
    if (node.kind == "FuncCall" && node["args"] && !node["over"])
      return call(qualified_name(node["funcname"]), node["args"]);
    return refuse();
  }

  std::string refuse() {
    is_whole_ = false;
    return "";
  }

  const Node& bare(const Node& node) const {
    const Node& inner = without_text_casts(node);
    return std::ranges::count(not_text_, inner["fields"].back().text) > 0 ? node : inner;
  }

  std::string operand(const Node& node) {
    const Node& inner = bare(node);
    const bool binds_loosely = inner.kind == "A_Expr" || inner.kind == "BoolExpr" ||
                               inner.kind == "NullTest" || inner.kind == "BooleanTest";
    return binds_loosely ? "(" + written(inner) + ")" : written(inner);
  }

  std::string call(const std::string& name, const Node& arguments) {
    std::vector<std::string> parts;
    for (const Node& argument : arguments) parts.push_back(written(bare(argument)));
    return name + "(" + joined(parts) + ")";
  }

  std::string operation(const Node& node) {
    const std::string& kind = node["kind"].text;
    const std::string& sign = node["name"].back().text;
    const std::string left = operand(node["lexpr"]);
    const Node& right = node["rexpr"];
    if (kind == "AEXPR_OP" || kind == "AEXPR_LIKE" || kind == "AEXPR_ILIKE")
      return left + " " + sign + " " + operand(right);
    if (kind == "AEXPR_DISTINCT") return left + " IS DISTINCT FROM " + operand(right);
    if (kind == "AEXPR_NULLIF") return "nullif(" + left + ", " + operand(right) + ")";
    const bool lists = kind == "AEXPR_IN" || (kind == "AEXPR_OP_ANY" && sign == "=") ||
                       (kind == "AEXPR_OP_ALL" && sign == "<>");
    const std::vector<std::string> values = literals_of(right);
    if (!lists || values.empty()) return refuse();
    return left + (sign == "=" ? " IN (" : " NOT IN (") + joined(values) + ")";
  }

  std::string logic(const Node& node) {
    std::vector<std::string> parts;
    for (const Node& argument : node["args"]) parts.push_back(operand(argument));
    const std::string& word = node["boolop"].text;
    return word == "NOT_EXPR" ? "NOT " + joined(parts)
                              : joined(parts, word == "OR_EXPR" ? " OR " : " AND ");
  }

  std::string cast(const Node& node) {
    const Node& type = node["typeName"];
    if (node["arg"].text == "NULL") return "NULL";
    if (type["typmods"] || type["arrayBounds"]) return refuse();
    return operand(node["arg"]) + "::" + qualified_name(type["names"]);
  }

  std::string choice(const Node& node) {
    std::string sql = node["arg"] ? "CASE " + operand(node["arg"]) : "CASE";
    for (const Node& arm : node["args"])
      sql += " WHEN " + written(bare(arm["expr"])) + " THEN " + operand(arm["result"]);
    const std::string otherwise = node["defresult"] ? operand(node["defresult"]) : "NULL";
    return sql + (otherwise == "NULL" ? "" : " ELSE " + otherwise) + " END";
  }

  const std::vector<std::string>& not_text_;
  bool is_whole_ = true;
};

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

std::optional<std::string> expression_sql(const Node& node,
                                          const std::vector<std::string>& not_text) {
  return ExpressionWriter(not_text).sql_of(node);
}

Key directed_key(const Node& direction, const Node& nulls) {
  Key key{.descending = direction.text == "SORTBY_DESC"};
  if (nulls.text == (key.descending ? "SORTBY_NULLS_LAST" : "SORTBY_NULLS_FIRST")) {
    key.nulls_first = !key.descending;
  }
  return key;
}

}  // namespace headroom::shapes
