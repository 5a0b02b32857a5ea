#include "sql/shapes/result_order.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "sql/shapes/expression.h"

namespace headroom::shapes {
namespace {

std::vector<const Node*> aggregates_in(const Node& targets) {
  std::vector<const Node*> found;
  walk(targets, [&](const Node& node) {
    if (node.kind == "FuncCall" && is_aggregate(node)) found.push_back(&node);
    return node.kind != "SubLink";
  });
  return found;
}

// ORDER BY and GROUP BY may name a result column, or give its position.
std::optional<Term> term_of_item(const Node& item, const Node& targets, const Scope& scope) {
  const auto position = item.kind == "A_Const" ? std::strtoul(item.text.c_str(), nullptr, 10) : 0;
  if (position >= 1 && position <= targets.size()) {
    return term_of(targets.children[position - 1]["val"], scope);
  }
  if (item["fields"].size() == 1) {
    for (const Node& target : targets) {
      if (target["name"].text == item["fields"].front().text) return term_of(target["val"], scope);
    }
  }
  return term_of(item, scope);
}

std::vector<std::pair<Term, Key>> sort_keys(const Node& select, const Scope& scope) {
  std::vector<std::pair<Term, Key>> keys;
  for (const Node& item : select["sortClause"]) {
    const std::optional<Term> term = term_of_item(item["node"], select["targetList"], scope);
    if (!term) break;
    keys.emplace_back(*term, directed_key(item["sortby_dir"], item["sortby_nulls"]));
  }
  return keys;
}

// min(a) and max(a) each read one end of an index.
std::vector<std::pair<Term, Key>> extreme_key(const std::vector<const Node*>& aggregates,
                                              const Scope& scope) {
  std::vector<std::pair<Term, Key>> keys;
  for (const Node* call : aggregates) {
    const std::string& name = (*call)["funcname"].back().text;
    const std::optional<Term> term = term_of((*call)["args"].front(), scope);
    if ((name != "min" && name != "max") || !term || (*call)["over"] || (*call)["agg_filter"]) {
      return {};
    }
    if (keys.empty()) keys.emplace_back(*term, Key{.descending = name == "max"});
    if (!keys.front().first.reference.is_same_column(term->reference)) return {};
  }
  return keys;
}

void read_groups(const Node& select, const Scope& scope, ShapeBuilder& builder) {
  for (const Node& item : select["groupClause"]) {
    const std::optional<Term> term = term_of_item(item, select["targetList"], scope);
    if (!term || !term->expression.empty()) continue;
    for (const Origin& origin : term->reference.column.origins) {
      builder.access(origin.access).grouped_by.push_back(origin.column);
    }
  }
}

}  // namespace

bool is_aggregate(const Node& call) {
  static constexpr std::array<std::string_view, 11> kNames{
      "count",    "sum",     "min",    "max",    "avg",     "every",
      "bool_and", "bool_or", "bit_or", "stddev", "variance"};
  const std::string& name = call["funcname"].back().text;
  return std::ranges::count(kNames, name) > 0 || name.ends_with("_agg") || call["agg_order"] ||
         call["agg_filter"] || call["over"];
}

void read_result_order(const Node& select, const Scope& scope, bool first_row_only, Source& result,
                       ShapeBuilder& builder) {
  const Node& limit = select["limitCount"];
  const bool has_limit = limit && limit.text != "NULL";
  const std::vector<const Node*> aggregates = aggregates_in(select["targetList"]);
  const bool reads_all = !aggregates.empty() || select["groupClause"];
  const bool limited = (has_limit || first_row_only) && !reads_all;

  read_groups(select, scope, builder);
  if (!reads_all) {
    builder.set_order(sort_keys(select, scope), limited);
  } else if (!select["groupClause"] && result.accesses.size() == 1) {
    builder.set_order(extreme_key(aggregates, scope), true);
  }
  if (limited && !select["sortClause"]) {
    for (const std::size_t position : result.accesses) builder.access(position).limited = true;
  }
  if (has_limit) builder.seal(result);
  if (reads_all) result.accesses.clear();
}

}  // namespace headroom::shapes
