#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

namespace headroom::advisors::rewrites {
namespace {

// A query that keeps the first rows of each group.
struct FirstOfEach {
  const Column* group = nullptr;
  std::string order;
  std::string count = "1";
};

// The most that the statement wants of the rank with this name. Empty where it sets no bound.
std::string bound_on(const std::string& rank, const Written& statement) {
  for (const Node* query : queries_in(statement)) {
    for (const Tokens conjunct : shapes::split_conjuncts(statement.clauses_of(*query).where)) {
      const Node test = Written::expression(conjunct);
      const std::string& sign = test["name"].back().text;
      const Node& most = test["rexpr"];
      if (test["lexpr"]["fields"].back().text == rank &&
          (sign == "<=" || sign == "<" || sign == "=") &&
          (most.kind == "A_Const" || most.kind == "ParamRef")) {
        return statement.text(shapes::unbracketed(conjunct).last(1));
      }
    }
  }
  return "";
}

FirstOfEach by_row_number(const Node& select, const NamedTable& named, const Written& statement) {
  const std::vector<const Node*> calls = calls_in(select["targetList"]);
  const auto is_window = [](const Node* call) { return static_cast<bool>((*call)["over"]); };
  if (std::ranges::count_if(calls, is_window) != 1 || select["groupClause"] || select["limitCount"])
    return {};
  for (const Node& target : select["targetList"]) {
    const Node& call = target["val"];
    const Node& groups = call["over"]["partitionClause"];
    if (call["funcname"].back().text != "row_number" || groups.size() != 1 ||
        !call["over"]["orderClause"])
      continue;
    const Tokens window =
        shapes::unbracketed(shapes::bracket_at(statement.tokens_from(call["over"]), 0));
    const Tokens order =
        window.subspan(std::min(window.size(), find_outermost(window, {"order"}) + 2));
    return {named.column_of(groups.front()),
            statement.text(order.first(find_outermost(order, {"rows", "range", "groups"}))),
            bound_on(target["name"] ? target["name"].text : "row_number", statement)};
  }
  return {};
}

FirstOfEach by_distinct_on(const Node& select, const NamedTable& named, const Written& statement) {
  const std::vector<Tokens> order = shapes::split_list(statement.clauses_of(select).order);
  if (select["distinctClause"].size() != 1 || order.size() < 2 || select["groupClause"] ||
      std::ranges::any_of(calls_in(select["targetList"]),
                          [](const Node* call) { return static_cast<bool>((*call)["over"]); })) {
    return {};
  }
  return {named.column_of(select["distinctClause"].front()),
          statement.text(shapes::through(order[1], order.back()))};
}

FirstOfEach by_extreme(const Node& select, const NamedTable& named) {
  const std::vector<const Node*> calls = calls_in(select["targetList"]);
  if (select["groupClause"].size() != 1 || calls.size() != 1 || select["havingClause"] ||
      !calls_in(select["sortClause"]).empty()) {
    return {};
  }
  const Node& call = *calls.front();
  const std::string& name = call["funcname"].back().text;
  const Column* column = named.column_of(call["args"].front());
  if ((name != "max" && name != "min") || !column || call["agg_filter"]) return {};
  return {named.column_of(select["groupClause"].front()),
          named.sql_of(column->name) + (name == "min"      ? ""
                                        : column->nullable ? " DESC NULLS LAST"
                                                           : " DESC")};
}

// A query for the values that the condition lets the column have. Empty where it lists none.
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

std::string with_lateral(const Node& select, const NamedTable& named, const FirstOfEach& wanted,
                         const Written& statement) {
  const Clauses clauses = statement.clauses_of(select);
  const std::string group = named.sql_of(wanted.group->name);
  std::string groups;
  std::vector<std::string> conditions;
  for (const Tokens conjunct : shapes::split_conjuncts(clauses.where)) {
    const std::string listed =
        groups.empty() ? values_listed(conjunct, *wanted.group, named, statement) : "";
    groups += listed;
    if (listed.empty()) conditions.push_back(statement.text(conjunct));
  }
  const auto first_rows = [&](const std::string& of_group) {
    std::vector<std::string> all = conditions;
    all.push_back(group + of_group);
    return fmt::format("SELECT * FROM {}{}\n      ORDER BY {} LIMIT {}", named.from, where_all(all),
                       wanted.order, wanted.count);
  };
  const bool has_null_group = groups.empty() && wanted.group->nullable;
  if (groups.empty()) groups = each_value_of(named, *wanted.group, {});
  return statement.with(
      shapes::through(clauses.from, clauses.where),
      fmt::format("(\n    SELECT latest.* FROM ({}) AS wanted (group_value),\n    LATERAL ({}) AS "
                  "latest{}) AS {}",
                  groups, first_rows(" = wanted.group_value"),
                  has_null_group ? "\n    UNION ALL (" + first_rows(" IS NULL") + ")" : "",
                  named.alias_sql()));
}

}  // namespace

std::vector<Rewritten> lateral_latest(const Written& statement, const Catalog& catalog) {
  std::vector<Rewritten> forms;
  for (const Node* select : statement.nodes("SelectStmt")) {
    const std::optional<NamedTable> named = only_table(*select, catalog);
    if (!named) continue;
    for (const FirstOfEach& wanted :
         {by_row_number(*select, *named, statement), by_distinct_on(*select, *named, statement),
          by_extreme(*select, *named)}) {
      if (!wanted.group || wanted.count.empty()) continue;
      forms.push_back({with_lateral(*select, *named, wanted, statement),
                       fmt::format("Fetch only the first rows for each {} with a lateral join, in "
                                   "place of ranking all of them.",
                                   wanted.group->name),
                       "Among rows that tie in the order, it may pick others."});
    }
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
