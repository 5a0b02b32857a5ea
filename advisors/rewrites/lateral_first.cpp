#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

// The first rows of several queues are among the first rows of each.
namespace headroom::advisors::rewrites {
namespace {

struct Queues {
  NamedTable named;                  // that holds their rows
  std::string from;                  // what gives one row for each queue
  std::vector<std::string> of_rows;  // conditions
  std::vector<std::string> of_queues;
};

// `WHERE queue IN (...)`
std::optional<Queues> listed_queues(const Node& select, const Written& statement,
                                    const Catalog& catalog) {
  const std::optional<NamedTable> named = only_table(select, catalog);
  if (!named) return std::nullopt;
  Queues queues{*named};
  for (const Tokens conjunct : shapes::split_conjuncts(statement.clauses_of(select).where)) {
    std::string condition = statement.text(conjunct);
    for (const Column* column : named->columns_in(Written::expression(conjunct))) {
      const std::string values =
          queues.from.empty() ? values_listed(conjunct, *column, *named, statement) : "";
      if (values.empty()) continue;
      queues.from = fmt::format("({}) AS wanted (group_value)", values);
      condition = named->sql_of(column->name) + " = wanted.group_value";
    }
    queues.of_rows.push_back(condition);
  }
  return queues.from.empty() ? std::nullopt : std::optional(queues);
}

// `job JOIN queue ON ...`, either way round
std::optional<Queues> joined_queues(const Node& select, const Written& statement,
                                    const Catalog& catalog) {
  const Node& join = select["fromClause"].front();
  std::optional<NamedTable> rows = named_table(join["larg"], catalog);
  std::optional<NamedTable> owners = named_table(join["rarg"], catalog);
  if (select["fromClause"].size() != 1 || join["jointype"].text != "JOIN_INNER" || !join["quals"] ||
      !rows || !owners)
    return std::nullopt;
  if (!sorts_by_columns(select, *rows)) std::swap(rows, owners);
  Queues queues{*rows, owners->from};
  const Clauses clauses = statement.clauses_of(select);
  for (const Tokens clause : {clauses.from.subspan(std::min(
                                  clauses.from.size(), find_outermost(clauses.from, {"on"}) + 1)),
                              clauses.where}) {
    for (const Tokens conjunct : shapes::split_conjuncts(clause)) {
      const bool is_of_rows = !rows->columns_in(Written::expression(conjunct)).empty();
      (is_of_rows ? queues.of_rows : queues.of_queues).push_back(statement.text(conjunct));
    }
  }
  return queues;
}

}  // namespace

std::vector<Rewritten> lateral_first(const Written& statement, const Catalog& catalog) {
  std::vector<Rewritten> forms;
  for (const Node* query : statement.nodes("SelectStmt")) {
    const Node& select = *query;
    const Clauses clauses = statement.clauses_of(select);
    const auto is_star = [](const Node& target) {
      return target["val"]["fields"].size() == 1 && target["val"]["fields"].back().kind == "A_Star";
    };
    if (clauses.limit.empty() || clauses.order.empty() || select["limitOffset"] ||
        select["groupClause"] || select["distinctClause"] || reshapes_rows(select, catalog) ||
        std::ranges::any_of(select["targetList"], is_star)) {
      continue;
    }
    std::optional<Queues> queues = listed_queues(select, statement, catalog);
    if (!queues) queues = joined_queues(select, statement, catalog);
    if (!queues || !sorts_by_columns(select, queues->named) ||
        !is_only_of(queues->named, select["sortClause"], select))
      continue;
    // In a join, a lock without OF is on both tables, and inside it could be on only one.
    const Node& locked = select["lockingClause"].front()["lockedRels"];
    if (select["lockingClause"] && select["fromClause"].front().kind == "JoinExpr" &&
        (locked.size() != 1 || locked.front()["relname"].text != queues->named.alias)) {
      continue;
    }
    const Tokens locking = clauses.whole.subspan(find_outermost(clauses.whole, {"for"}));
    const std::string first = fmt::format("ORDER BY {} LIMIT {}", statement.text(clauses.order),
                                          statement.text(clauses.limit));
    forms.push_back(
        {statement.with(
             shapes::through(clauses.from, clauses.whole),
             fmt::format("{},\n    LATERAL (SELECT * FROM {}{}\n      {}{}{}) AS {}{}\n  {}",
                         queues->from, queues->named.from, where_all(queues->of_rows), first,
                         locking.empty() ? "" : " ", statement.text(locking),
                         queues->named.alias_sql(), where_all(queues->of_queues), first)),
         fmt::format("Take the first rows of {} for each group with a lateral join, and then the "
                     "first of those.",
                     queues->named.table->name.label()),
         locking.empty() ? "Among rows that tie in the order, it may pick others."
                         : "It locks the first rows of every group until the commit, also those "
                           "that it does not return."});
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
