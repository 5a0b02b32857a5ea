#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "base/text.h"

// The planner can use an index for each arm of an OR, but not for an arm with a subquery.
namespace headroom::advisors::rewrites {

std::vector<Rewritten> union_for_or(const Written& statement, const Catalog& catalog) {
  std::vector<Rewritten> forms;
  for (const Node* select : statement.nodes("SelectStmt")) {
    const Node* first = &(*select)["fromClause"].front();
    while ((*first)["jointype"].text == "JOIN_INNER" || (*first)["jointype"].text == "JOIN_LEFT")
      first = &(*first)["larg"];
    const std::optional<NamedTable> named = named_table(*first, catalog);
    const std::string key = named && has_firm_keys(*named, catalog) ? key_sql(*named, catalog) : "";
    // A row that is locked after a wait is tested again, and a list of keys would not be.
    if (key.empty() || (*select)["lockingClause"]) continue;
    for (const Tokens conjunct : shapes::split_conjuncts(statement.clauses_of(*select).where)) {
      const std::vector<Tokens> arms = shapes::split_arms(conjunct);
      if (arms.size() < 2 || !has_word(conjunct, {"select"}) ||
          !is_only_of(*named, Written::expression(conjunct), *select))
        continue;
      std::vector<std::string> queries;
      queries.reserve(arms.size());
      for (const Tokens arm : arms)
        queries.push_back(fmt::format("{} WHERE {}", named->from, statement.text(arm)));
      forms.push_back(
          {statement.with(
               conjunct,
               key_among(*named, joined(queries, "\n    UNION SELECT " + key + " FROM "), catalog)),
           "Find the rows of each arm of the OR by itself, and unite them."});
    }
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
