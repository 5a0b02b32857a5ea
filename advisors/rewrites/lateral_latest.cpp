#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

namespace headroom::advisors::rewrites {
namespace {

// A query that keeps the first rows of each group.
struct FirstOfEach {
  Columns group;
  std::string order;
  std::string count = "1";
  bool with_ties = false;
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
    const std::string& function = call["funcname"].back().text;
    if ((function != "row_number" && function != "rank") || !call["over"]["orderClause"] ||
        !is_only_of(named, call["over"], select))
      continue;
    const Tokens window =
        shapes::unbracketed(shapes::bracket_at(statement.tokens_from(call["over"]), 0));
    const Tokens order =
        window.subspan(std::min(window.size(), find_outermost(window, {"order"}) + 2));
    return {named.columns_listed(groups),
            statement.text(order.first(find_outermost(order, {"rows", "range", "groups"}))),
            bound_on(target["name"] ? target["name"].text : function, statement),
            function == "rank"};
  }
  return {};
}

FirstOfEach by_distinct_on(const Node& select, const NamedTable& named, const Written& statement) {
  const std::vector<Tokens> order = shapes::split_list(statement.clauses_of(select).order);
  if (order.size() <= select["distinctClause"].size() || select["groupClause"] ||
      !is_only_of(named, select["sortClause"], select) ||
      std::ranges::any_of(calls_in(select["targetList"]),
                          [](const Node* call) { return static_cast<bool>((*call)["over"]); })) {
    return {};
  }
  return {named.columns_listed(select["distinctClause"]),
          statement.text(shapes::through(order[select["distinctClause"].size()], order.back()))};
}

FirstOfEach by_extreme(const Node& select, const NamedTable& named) {
  const std::vector<const Node*> calls = calls_in(select["targetList"]);
  if (calls.size() != 1 || select["havingClause"] || !calls_in(select["sortClause"]).empty()) {
    return {};
  }
  const Node& call = *calls.front();
  const std::string& name = call["funcname"].back().text;
  const Column* column = named.column_of(call["args"].front());
  if ((name != "max" && name != "min") || !column || call["agg_filter"]) return {};
  return {named.columns_listed(select["groupClause"]),
          named.sql_of(column->name) + (name == "min"      ? ""
                                        : column->nullable ? " DESC NULLS LAST"
                                                           : " DESC")};
}

// The table, cut down to the first rows of each group among those that meet the conditions.
std::string first_rows_of(const NamedTable& named, const FirstOfEach& wanted,
                          const std::vector<Tokens>& conjuncts, const Written& statement) {
  const std::string group = named.sql_of(wanted.group);
  const std::string values = numbered("group", wanted.group.size());
  std::string groups;
  std::vector<std::string> conditions;
  std::vector<std::string> equalities;  // which an index has before the group
  for (const Tokens conjunct : conjuncts) {
    const std::string listed =
        groups.empty() && wanted.group.size() == 1
            ? values_listed(conjunct, *wanted.group.front(), named, statement)
            : "";
    groups += listed;
    if (listed.empty()) conditions.push_back(statement.text(conjunct));
    const Node test = Written::expression(conjunct);
    if (test["kind"].text == "AEXPR_OP" && test["name"].back().text == "=" &&
        named.column_of(test["lexpr"]))
      equalities.push_back(statement.text(conjunct));
  }
  const auto first_rows = [&](const std::string& of_group) {
    std::vector<std::string> all = conditions;
    all.push_back(of_group);
    return fmt::format("SELECT * FROM {}{}\n      ORDER BY {} {}", named.from, where_all(all),
                       wanted.order,
                       wanted.with_ties ? "FETCH FIRST (" + wanted.count + ") ROWS WITH TIES"
                                        : "LIMIT " + wanted.count);
  };
  const bool has_null_group = groups.empty() && wanted.group.front()->nullable;
  if (groups.empty()) groups = each_value_of(named, wanted.group, equalities);
  return fmt::format(
      "(\n    SELECT latest.* FROM ({}) AS wanted ({}),\n    LATERAL ({}) AS latest{}) AS {}",
      groups, values, first_rows(fmt::format("({}) = ({})", group, values)),
      has_null_group ? "\n    UNION ALL (" + first_rows(group + " IS NULL") + ")" : "",
      named.alias_sql());
}

// Beside other tables, which must take or leave each group as a whole. Empty where they do not.
std::string among_joins(const Node& select, const Node& range, const NamedTable& named,
                        const FirstOfEach& wanted, const Written& statement) {
  const auto is_of_groups = [&](const Node& test) {
    return std::ranges::all_of(named.columns_in(test), [&](const Column* one) {
      return std::ranges::count(wanted.group, one) > 0;
    });
  };
  bool fits = true;
  walk(select["fromClause"], [&](const Node& node) {
    if (node.kind == "JoinExpr")
      fits &= node["jointype"].text == "JOIN_INNER" && node["quals"] && is_of_groups(node["quals"]);
    fits &= !node["lateral"];
    return !node["subquery"];
  });
  std::vector<Tokens> own;
  for (const Tokens conjunct : shapes::split_conjuncts(statement.clauses_of(select).where)) {
    const Node test = Written::expression(conjunct);
    if (named.columns_in(test).empty()) continue;
    if (is_only_of(named, test, select)) own.push_back(conjunct);
    fits &= is_only_of(named, test, select) || is_of_groups(test);
  }
  if (!fits) return "";
  const Tokens name = statement.tokens_from(range);
  std::size_t length = range["schemaname"] ? 3 : 1;
  if (range["alias"]) length += token_at(name, length).is("as") ? 2 : 1;
  return statement.with(name.first(length), first_rows_of(named, wanted, own, statement));
}

}  // namespace

std::vector<Rewritten> lateral_latest(const Written& statement, const Catalog& catalog) {
  std::vector<Rewritten> forms;
  for (const Node* select : statement.nodes("SelectStmt")) {
    const Clauses clauses = statement.clauses_of(*select);
    const bool is_alone = only_table(*select, catalog).has_value();
    walk((*select)["fromClause"], [&](const Node& range) {
      const std::optional<NamedTable> named = named_table(range, catalog);
      if (!named) return !range["subquery"] && range.field != "quals";
      for (const FirstOfEach& wanted :
           {by_row_number(*select, *named, statement), by_distinct_on(*select, *named, statement),
            by_extreme(*select, *named)}) {
        if (wanted.group.empty() || wanted.count.empty() ||
            each_value_of(*named, wanted.group, {}).empty())
          continue;
        const std::string sql =
            !is_alone
                ? among_joins(*select, range, *named, wanted, statement)
                : statement.with(shapes::through(clauses.from, clauses.where),
                                 first_rows_of(*named, wanted,
                                               shapes::split_conjuncts(clauses.where), statement));
        if (sql.empty()) continue;
        forms.push_back({sql,
                         fmt::format("Fetch only the first rows for each {} with a lateral join, "
                                     "in place of ranking all of them.",
                                     named->sql_of(wanted.group)),
                         "Among rows that tie in the order, it may pick others."});
      }
      return false;
    });
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
