#include "advisors/rewrites/parts.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "advisors/usage.h"
#include "base/text.h"
#include "sql/shapes/identifier.h"

namespace headroom::advisors::rewrites {

using postgres::identifier;

std::string NamedTable::alias_sql() const { return identifier(alias); }

std::string NamedTable::sql_of(const std::string& column) const {
  return alias_sql() + "." + identifier(column);
}

const Column* NamedTable::column_of(const Node& node) const {
  const Node& fields = node["fields"];
  if (node.kind != "ColumnRef" || fields.size() == 0 ||
      (fields.size() > 1 && fields.children[fields.size() - 2].text != alias)) {
    return nullptr;
  }
  return find_column(*table, fields.back().text);
}

std::vector<const Column*> NamedTable::columns_in(const Node& node) const {
  std::vector<const Column*> columns;
  walk(node, [&](const Node& part) {
    const Column* column = column_of(part);
    if (column && std::ranges::count(columns, column) == 0) columns.push_back(column);
    return true;
  });
  return columns;
}

Columns NamedTable::columns_listed(const Node& list) const {
  Columns columns;
  for (const Node& item : list)
    columns.push_back(column_of(item.kind == "ResTarget" ? item["val"] : item));
  return std::ranges::count(columns, nullptr) > 0 ? Columns() : columns;
}

std::string NamedTable::sql_of(const Columns& columns) const {
  std::vector<std::string> names;
  for (const Column* column : columns) names.push_back(sql_of(column->name));
  return joined(names);
}

std::optional<NamedTable> named_table(const Node& range, const Catalog& catalog) {
  const std::string& name = range["relname"].text;
  const std::string& alias = range["alias"]["aliasname"].text;
  // ONLY and new names for its columns are rare, and would have to be repeated.
  if (name.empty() || !range["inh"] || range["alias"]["colnames"]) return std::nullopt;
  std::vector<std::string> schemas = catalog.search_path;
  if (range["schemaname"]) schemas = {range["schemaname"].text};
  for (const std::string& schema : schemas) {
    const Table* table = catalog.find_table({schema, name});
    if (!table) continue;
    const std::string from =
        range["schemaname"] ? identifier(Relation{schema, name}) : identifier(name);
    return alias.empty() ? NamedTable{table, name, from}
                         : NamedTable{table, alias, from + " AS " + identifier(alias)};
  }
  return std::nullopt;
}

std::optional<NamedTable> only_table(const Node& select, const Catalog& catalog) {
  const Node& from = select["fromClause"];
  return from.size() == 1 ? named_table(from.front(), catalog) : std::nullopt;
}

bool has_firm_keys(const NamedTable& named, const Catalog& catalog) {
  return std::ranges::count(catalog.loose_tables, named.table->name) == 0;
}

bool reshapes_rows(const Node& select, const Catalog& catalog) {
  constexpr std::array kOfSets{"unnest",       "generate_",  "_elements",      "_each",
                               "_object_keys", "_recordset", "regexp_matches", "_to_table",
                               "path_query",   "keys",       "vals",           "_expandarray"};
  return std::ranges::any_of(calls_in(select["targetList"]), [&](const Node* call) {
    const std::string& name = (*call)["funcname"].back().text;
    const auto is_own_set = [&](const Definition& function) {
      return function.name.name == name &&
             has_word(scan(function.sql, catalog.dialect), {"setof", "table"});
    };
    return (*call)["over"] || std::ranges::any_of(catalog.functions, is_own_set) ||
           std::ranges::any_of(
               kOfSets, [&](const char* part) { return name.find(part) != std::string::npos; });
  });
}

std::vector<const Node*> queries_in(const Written& statement) {
  std::vector<const Node*> queries;
  for (const char* kind : {"UpdateStmt", "DeleteStmt", "SelectStmt"})
    std::ranges::copy(statement.nodes(kind), std::back_inserter(queries));
  return queries;
}

std::vector<const Node*> calls_in(const Node& node) {
  std::vector<const Node*> calls;
  walk(node, [&](const Node& part) {
    if (part.kind == "FuncCall") calls.push_back(&part);
    return part.kind != "SubLink";
  });
  return calls;
}

Compared compared_in(Tokens condition) {
  const Tokens all = shapes::unbracketed(condition);
  const Node test = Written::expression(all);
  const std::string& sign = test["name"].back().text;
  if (test["kind"].text != "AEXPR_OP" || sign.find_first_not_of("<=>") != std::string::npos)
    return {};
  // The tree has it at its place in "SELECT WHERE ...".
  const char* place = all.front().text.data() + std::stoul(test["location"].text) -
                      std::string_view("SELECT WHERE ").size();
  const auto at = static_cast<std::size_t>(
      std::ranges::find(all, place, [](const Token& token) { return token.text.data(); }) -
      all.begin());
  if (at + sign.size() >= all.size()) return {};
  return {shapes::unbracketed(all.first(at)), sign, all.subspan(at + sign.size())};
}

std::string sql_of_column(const Node& column) {
  std::vector<std::string> names;
  for (const Node& field : column["fields"]) names.push_back(postgres::identifier(field.text));
  return joined(names, ".");
}

std::string where_all(const std::vector<std::string>& conditions) {
  std::string sql;
  for (const std::string& condition : conditions) {
    if (!condition.empty()) sql += (sql.empty() ? " WHERE (" : " AND (") + condition + ")";
  }
  return sql;
}

std::string key_sql(const NamedTable& named, const Catalog& catalog) {
  std::vector<std::string> key = row_key(catalog, *named.table);
  for (std::string& column : key) column = named.sql_of(column);
  return joined(key);
}

// An array makes the planner find the keys first, and look each up.
std::string key_among(const NamedTable& named, const std::string& rest, const Catalog& catalog) {
  const std::string key = key_sql(named, catalog);
  if (key.empty()) return "";
  return row_key(catalog, *named.table).size() == 1
             ? fmt::format("{0} = ANY (ARRAY(\n    SELECT {0} FROM {1}))", key, rest)
             : fmt::format("({0}) IN (\n    SELECT {0} FROM {1})", key, rest);
}

std::string values_listed(Tokens conjunct, const Column& column, const NamedTable& named,
                          const Written& statement) {
  const Node test = Written::expression(conjunct);
  const Tokens all = shapes::unbracketed(conjunct);
  const std::string list = statement.text(shapes::unbracketed(
      all.subspan(std::min(all.size(), find_outermost(all, {"in", "any"}) + 1))));
  if (test["subLinkType"].text == "ANY_SUBLINK" && named.column_of(test["testexpr"]) == &column &&
      (!test["operName"] || test["operName"].back().text == "=")) {
    return fmt::format("SELECT DISTINCT * FROM ({}) AS listed", list);
  }
  const std::string& kind = test["kind"].text;
  if (named.column_of(test["lexpr"]) != &column || test["name"].back().text != "=" ||
      (kind != "AEXPR_IN" && kind != "AEXPR_OP_ANY")) {
    return "";
  }
  return fmt::format("SELECT DISTINCT unnest(CAST({} AS {}[]))",
                     kind == "AEXPR_IN" ? "ARRAY[" + list + "]" : list,
                     column.type.substr(column.type.starts_with("enum ") ? 5 : 0));
}

bool is_only_of(const NamedTable& named, const Node& clause, const Node& select) {
  std::vector<std::string> others;
  walk(select["fromClause"], [&](const Node& node) {
    const Node& name = node["alias"] ? node["alias"]["aliasname"] : node["relname"];
    if (name && name.text != named.alias) others.push_back(name.text);
    return !name;
  });
  bool is_own = true;
  walk(clause, [&](const Node& node) {
    if (node["fields"].size() > 1)
      is_own &= std::ranges::count(others, node["fields"].front().text) == 0;
    return true;
  });
  return is_own;
}

bool sorts_by_columns(const Node& select, const NamedTable& named) {
  return std::ranges::all_of(select["sortClause"], [&](const Node& item) {
    const Node& value = item["node"];
    const auto hides_it = [&](const Node& target) {
      return value["fields"].size() == 1 && target["name"].text == value["fields"].front().text &&
             named.column_of(target["val"]) != named.column_of(value);
    };
    return !named.columns_in(value).empty() && std::ranges::none_of(select["targetList"], hides_it);
  });
}

std::string each_value_of(const NamedTable& named, const Columns& columns,
                          std::vector<std::string> conditions) {
  if (columns.size() > 1 && std::ranges::any_of(columns, &Column::nullable)) return "";
  const std::string values = named.sql_of(columns);
  const std::string last = numbered("hop", columns.size());
  const auto least = [&](const std::string& bound) {
    conditions.push_back(bound);
    std::string sql = fmt::format("SELECT {0} FROM {1}{2} ORDER BY {0} LIMIT 1", values, named.from,
                                  where_all(conditions));
    conditions.pop_back();
    return sql;
  };
  return fmt::format(
      "WITH RECURSIVE hop ({}) AS (\n      ({})\n      UNION ALL\n      SELECT next.* FROM hop,\n"
      "        LATERAL ({}) AS next)\n    SELECT * FROM hop",
      last, least(columns.front()->nullable ? values + " IS NOT NULL" : ""),
      least(fmt::format("({}) > ({})", values, last)));
}

std::string numbered(std::string_view name, std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(fmt::format("{}_{}", name, names.size() + 1));
  return joined(names);
}

}  // namespace headroom::advisors::rewrites
