#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "advisors/usage.h"
#include "sql/shapes/conditions.h"

namespace headroom::advisors::rewrites {
namespace {

// Each row of the table finds its parent.
bool follows_a_key(const Node& join, const NamedTable& named, const Catalog& catalog) {
  const std::optional<NamedTable> parent = named_table(join["rarg"], catalog);
  const Node& test = join["quals"];
  if (!parent || !has_firm_keys(*parent, catalog) || test["kind"].text != "AEXPR_OP" ||
      test["name"].back().text != "=")
    return false;
  const auto is_along_key = [&](const Column* own, const Column* theirs) {
    return own && theirs && !own->nullable &&
           std::ranges::any_of(catalog.foreign_keys, [&](const ForeignKey& key) {
             return key.table == named.table->name && key.parent == parent->table->name &&
                    key.columns == std::vector{own->name} &&
                    key.parent_columns == std::vector{theirs->name};
           });
  };
  return is_along_key(named.column_of(test["lexpr"]), parent->column_of(test["rexpr"])) ||
         is_along_key(named.column_of(test["rexpr"]), parent->column_of(test["lexpr"]));
}

// The first table of a FROM clause whose joins drop none of that table's rows.
std::optional<NamedTable> leading_table(const Node& item, const Catalog& catalog) {
  if (item.kind != "JoinExpr") return named_table(item, catalog);
  const std::optional<NamedTable> named = leading_table(item["larg"], catalog);
  const std::string& type = item["jointype"].text;
  return named && (type == "JOIN_LEFT" ||
                   (type == "JOIN_INNER" && follows_a_key(item, *named, catalog)))
             ? named
             : std::nullopt;
}

// No join in it gives a row twice, since each is on a whole unique key of its table.
bool joins_one_to_one(const Node& item, const Catalog& catalog) {
  if (item.kind != "JoinExpr") return true;
  const std::optional<NamedTable> other = named_table(item["rarg"], catalog);
  if (!other || !has_firm_keys(*other, catalog) || !joins_one_to_one(item["larg"], catalog))
    return false;
  std::vector<std::string> equal;
  for (const Node* test : shapes::conjuncts_of(item["quals"])) {
    if ((*test)["kind"].text != "AEXPR_OP" || (*test)["name"].back().text != "=") continue;
    for (const auto& [side, opposite] : {std::pair("lexpr", "rexpr"), {"rexpr", "lexpr"}}) {
      const Column* column = other->column_of((*test)[side]);
      if (column && other->columns_in((*test)[opposite]).empty()) equal.push_back(column->name);
    }
  }
  return std::ranges::any_of(catalog.indexes_on(other->table->name), [&](const Index* index) {
    return index->unique && index->valid && index->predicate.empty() && !index->keys.empty() &&
           std::ranges::all_of(index->keys, [&](const Key& key) {
             return std::ranges::count(equal, key.column) > 0;
           });
  });
}

// Each row of the table gives at least one row of the result, whatever other rows there are.
bool keeps_each_row(const Node& select, const NamedTable& named, const Catalog& catalog) {
  const std::vector<std::string> key = row_key(catalog, *named.table);
  const auto holds_key = [&](const std::vector<const Column*>& columns) {
    return std::ranges::all_of(key, [&](const std::string& name) {
      return std::ranges::count(columns, name, &Column::name) > 0;
    });
  };
  std::vector<const Column*> results;
  for (const Node& target : select["targetList"])
    std::ranges::copy(named.columns_in(target), std::back_inserter(results));
  return !key.empty() && !select["havingClause"] && !select["lockingClause"] &&
         has_firm_keys(named, catalog) && !reshapes_rows(select, catalog) &&
         (!select["groupClause"] || holds_key(named.columns_in(select["groupClause"]))) &&
         (!select["distinctClause"] || (!select["distinctClause"].front() && holds_key(results)));
}

}  // namespace

std::vector<Rewritten> limit_first(const Written& statement, const Catalog& catalog) {
  std::vector<Rewritten> forms;
  for (const Node* query : statement.nodes("SelectStmt")) {
    const Node& select = *query;
    const Clauses clauses = statement.clauses_of(select);
    const std::optional<NamedTable> named =
        select["fromClause"].size() == 1 ? leading_table(select["fromClause"].front(), catalog)
                                         : std::nullopt;
    if (!named || clauses.limit.empty() || clauses.order.empty() ||
        !keeps_each_row(select, *named, catalog) || !sorts_by_columns(select, *named) ||
        !is_only_of(*named, select["sortClause"], select) ||
        !is_only_of(*named, select["whereClause"], select)) {
      continue;
    }
    const bool has_costly_part = select["fromClause"].front().kind == "JoinExpr" ||
                                 std::ranges::any_of(select["targetList"], [](const Node& target) {
                                   return target["val"].kind != "ColumnRef";
                                 });
    if (!has_costly_part) continue;
    // Rows can be skipped early only where each gives exactly one row of the result.
    const bool skips_early =
        !clauses.offset.empty() &&
        (select["groupClause"] ? !named->columns_listed(select["groupClause"]).empty()
                               : joins_one_to_one(select["fromClause"].front(), catalog));
    const std::string count =
        fmt::format(fmt::runtime(clauses.offset.empty() ? "{}"
                                 : skips_early          ? "{} OFFSET {}"
                                                        : "CAST({} AS bigint) + {}"),
                    statement.text(clauses.limit), statement.text(clauses.offset));
    const std::string first_rows = fmt::format("{}{} ORDER BY {} LIMIT {}", named->from,
                                               where_all({statement.text(clauses.where)}),
                                               statement.text(clauses.order), count);
    const Tokens source = shapes::through(clauses.from, clauses.where);
    const Tokens rest(&source.back() + 1,
                      skips_early ? &clauses.order.back() + 1 : &clauses.whole.back() + 1);
    forms.push_back(
        {statement.with(shapes::through(source, clauses.whole),
                        fmt::format("{}\n  WHERE {}\n  {}", statement.text(clauses.from),
                                    key_among(*named, first_rows, catalog), statement.text(rest))),
         fmt::format(
             "Pick the first rows of {} by key, and only then join them and compute their columns.",
             named->table->name.label()),
         "Among rows that tie in the order, it may pick others."});
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
