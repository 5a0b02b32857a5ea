#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "sql/shapes/conditions.h"

// A subquery that works group by group computes every group, however few of them are joined.
namespace headroom::advisors::rewrites {
namespace {

bool is_same_column(const Node& one, const Node& other) {
  return one.kind == "ColumnRef" &&
         std::ranges::equal(one["fields"], other["fields"], {}, &Node::text, &Node::text);
}

// Each of its rows depends only on the rows with the same value of the column.
bool works_within(const Node& column, const Node& select) {
  const auto lists_it = [&](const Node& list) {
    return std::ranges::any_of(list,
                               [&](const Node& item) { return is_same_column(column, item); });
  };
  const std::vector<const Node*> calls = calls_in(select["targetList"]);
  const auto is_window = [](const Node* call) { return static_cast<bool>((*call)["over"]); };
  const auto crosses = [&](const Node* call) {
    return is_window(call) && !lists_it((*call)["over"]["partitionClause"]);
  };
  const Node& distinct = select["distinctClause"];
  const bool picks = distinct && distinct.front();
  return !select["limitCount"] && !select["limitOffset"] && std::ranges::none_of(calls, crosses) &&
         (!picks || lists_it(distinct)) &&
         (!select["groupClause"] || lists_it(select["groupClause"])) &&
         (picks || select["groupClause"] || std::ranges::any_of(calls, is_window));
}

bool names_table(const Node& select, const std::string& alias) {
  bool names = false;
  walk(select["fromClause"], [&](const Node& node) {
    return !(names |= (node["alias"] ? node["alias"]["aliasname"] : node["relname"]).text == alias);
  });
  return names;
}

// The join's equalities, as conditions inside its subquery.
std::vector<std::string> pushed_down(const Node& join) {
  const Node& inner = join["rarg"]["subquery"];
  const std::string& alias = join["rarg"]["alias"]["aliasname"].text;
  std::vector<std::string> conditions;
  for (const Node* test : shapes::conjuncts_of(join["quals"])) {
    const bool is_left = (*test)["lexpr"]["fields"].front().text == alias;
    const Node& own = (*test)[is_left ? "lexpr" : "rexpr"]["fields"];
    const Node& other = (*test)[is_left ? "rexpr" : "lexpr"];
    const std::string& owner = other["fields"].front().text;
    if ((*test)["kind"].text != "AEXPR_OP" || (*test)["name"].back().text != "=" ||
        own.front().text != alias || other["fields"].size() != 2 || owner == alias ||
        names_table(inner, owner)) {
      continue;
    }
    for (const Node& target : inner["targetList"]) {
      const Node& name = target["name"] ? target["name"] : target["val"]["fields"].back();
      if (name.text == own.back().text && works_within(target["val"], inner))
        conditions.push_back(sql_of_column(target["val"]) + " = " + sql_of_column(other));
    }
  }
  return conditions;
}

}  // namespace

std::vector<Rewritten> lateral_group(const Written& statement, const Catalog& /*catalog*/) {
  // By place, the last first, so that each edit leaves the others' places as they are.
  std::map<std::size_t, std::pair<Tokens, std::string>, std::greater<>> edits;
  for (const Node* join : statement.nodes("JoinExpr")) {
    const Node& item = (*join)["rarg"];
    const std::string& type = (*join)["jointype"].text;
    if ((type != "JOIN_INNER" && type != "JOIN_LEFT") || item["lateral"] ||
        item["alias"]["colnames"] || item["subquery"]["withClause"])
      continue;
    std::vector<std::string> conditions = pushed_down(*join);
    if (conditions.empty()) continue;
    const Clauses clauses = statement.clauses_of(item["subquery"]);
    const Tokens bracket(clauses.whole.data() - 1, 1);
    const Tokens source = shapes::through(clauses.from, clauses.where);
    conditions.push_back(statement.text(clauses.where));
    // A subquery inside another one goes with that one's text.
    const auto lies_inside = [&](const auto& edit) {
      return edit.first < statement.start_of(source) &&
             statement.start_of(source) < edit.first + text_of(edit.second.first).size();
    };
    if (std::ranges::any_of(edits, lies_inside)) continue;
    edits[statement.start_of(bracket)] = {bracket, "LATERAL ("};
    edits[statement.start_of(source)] = {source,
                                         statement.text(clauses.from) + where_all(conditions)};
  }
  if (edits.empty()) return {};
  std::string sql = statement.sql();
  for (const auto& [at, edit] : edits) sql.replace(at, text_of(edit.first).size(), edit.second);
  return {
      {sql,
       "Make the grouped subquery lateral, so that it computes only the groups that are joined.",
       "It returns the same rows. It is slower where most groups are joined."}};
}

}  // namespace headroom::advisors::rewrites
