#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

namespace headroom::advisors::rewrites {

std::vector<Rewritten> not_exists(const Written& statement, const Catalog& /*catalog*/) {
  std::vector<Rewritten> forms;
  for (const Node* query : queries_in(statement)) {
    for (const Tokens conjunct : shapes::split_conjuncts(statement.clauses_of(*query).where)) {
      const Node test = Written::expression(conjunct);
      const Node& link = test["args"].front();
      if (test["boolop"].text != "NOT_EXPR" || link["subLinkType"].text != "ANY_SUBLINK" ||
          link["operName"])
        continue;
      Tokens all = shapes::unbracketed(conjunct);
      if (all.front().is("not")) all = shapes::unbracketed(all.subspan(1));
      const std::size_t in = find_outermost(all, {"in"});
      if (in == all.size()) continue;
      const Tokens value = all.first(token_at(all, in - 1).is("not") ? in - 1 : in);
      const Node& row = link["testexpr"];
      const std::string columns =
          numbered("listed", row.kind == "RowExpr" ? row["args"].size() : 1);
      forms.push_back(
          {statement.with(
               conjunct,
               fmt::format("NOT EXISTS (SELECT 1 FROM {0} AS listed ({1})\n    WHERE ({1}) = {2})",
                           statement.text(all.subspan(in + 1)), columns, statement.text(value))),
           "Use NOT EXISTS in place of NOT IN.",
           "NOT IN keeps no row once its subquery gives a NULL, and drops a row whose own value is "
           "NULL. NOT EXISTS keeps those rows."});
    }
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
