#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "sql/shapes/result_order.h"

// The planner passes no condition into a recursive query, which so walks from every row.
namespace headroom::advisors::rewrites {
namespace {

const std::string& alias_of(const Node& range) {
  return (range["alias"] ? range["alias"]["aliasname"] : range["relname"]).text;
}

// Its mentions within the node.
std::vector<const Node*> ranges_of(const Node& common, const Node& node) {
  std::vector<const Node*> ranges;
  walk(node, [&](const Node& part) {
    if (part.kind == "RangeVar" && part["relname"].text == common["ctename"].text)
      ranges.push_back(&part);
    return true;
  });
  return ranges;
}

// The column of the first arm that gives the named one, if each later step only hands that on.
const Node* source_of(const std::string& name, const Node& common) {
  const Node& first = common["ctequery"]["larg"]["targetList"];
  const Node& step = common["ctequery"]["rarg"];
  const std::vector<const Node*> earlier = ranges_of(common, step["fromClause"]);
  if (earlier.size() != 1 || first.size() != step["targetList"].size()) return nullptr;
  for (std::size_t at = 0; at < first.size(); ++at) {
    const Node& target = first.children[at];
    const Node& own = at < common["aliascolnames"].size() ? common["aliascolnames"].children[at]
                      : target["name"]                    ? target["name"]
                                                          : target["val"]["fields"].back();
    const Node& handed = step["targetList"].children[at]["val"]["fields"];
    if (own.text == name && target["val"].kind == "ColumnRef" && handed.size() == 2 &&
        handed.front().text == alias_of(*earlier.front()) && handed.back().text == name) {
      return &target["val"];
    }
  }
  return nullptr;
}

bool is_row_by_row(const Node& arm) {
  return !arm["limitCount"] && !arm["distinctClause"] && !arm["groupClause"] &&
         std::ranges::none_of(calls_in(arm["targetList"]),
                              [](const Node* call) { return shapes::is_aggregate(*call); });
}

}  // namespace

std::vector<Rewritten> seed_recursion(const Written& statement, const Catalog& /*catalog*/) {
  std::vector<Rewritten> forms;
  const Node& reader = statement.tree();
  for (const Node& common : reader["withClause"]["ctes"]) {
    const std::vector<const Node*> read = ranges_of(common, reader["fromClause"]);
    const Node& first = common["ctequery"]["larg"];
    if (read.size() != 1 || ranges_of(common, reader).size() != 2 || !first["fromClause"] ||
        !is_row_by_row(first) || !is_row_by_row(common["ctequery"]["rarg"])) {
      continue;
    }
    for (const Tokens conjunct : shapes::split_conjuncts(statement.clauses_of(reader).where)) {
      const Compared test = compared_in(conjunct);
      if (test.sign != "=" || has_word(test.right, {".", "select"})) continue;
      const Node column = Written::expression(test.left);
      const Node& fields = column["fields"];
      const Node* source = fields.size() == 1 || fields.front().text == alias_of(*read.front())
                               ? source_of(fields.back().text, common)
                               : nullptr;
      if (!source) continue;
      const Clauses seed = statement.clauses_of(first);
      forms.push_back(
          {statement.with(shapes::through(seed.from, seed.where),
                          statement.text(seed.from) + where_all({statement.text(seed.where),
                                                                 sql_of_column(*source) + " = " +
                                                                     statement.text(test.right)})),
           "Start the recursive query only from the rows that are wanted."});
    }
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
