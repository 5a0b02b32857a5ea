#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "base/text.h"
#include "sql/shapes/result_order.h"

// Aggregates that each have a FILTER still read every row, also those that none of them wants.
namespace headroom::advisors::rewrites {
namespace {

// The condition of its FILTER, or of the one WHEN of a count(CASE ...). Empty where it has neither.
std::string wanted_by(const Node& call, const Written& statement) {
  const Tokens rest = statement.tokens_from(call);
  const Tokens arguments = shapes::bracket_at(rest, find_outermost(rest, {"("}));
  if (call["agg_filter"]) {
    const Tokens filter =
        shapes::bracket_at(rest, static_cast<std::size_t>(&arguments.back() - rest.data()) + 2);
    return statement.text(shapes::unbracketed(filter).subspan(1));
  }
  const Node& choice = call["args"].front();
  if (choice.kind != "CaseExpr" || choice["arg"] || choice["args"].size() != 1 ||
      (choice["defresult"] && choice["defresult"].text != "NULL") ||
      call["funcname"].back().text.ends_with("_agg")) {
    return "";
  }
  const Tokens when = statement.tokens_from(choice["args"].front()).subspan(1);
  return statement.text(when.first(find_outermost(when, {"then"})));
}

}  // namespace

std::vector<Rewritten> filters_first(const Written& statement, const Catalog& /*catalog*/) {
  std::vector<Rewritten> forms;
  for (const Node* select : statement.nodes("SelectStmt")) {
    // A group without such rows would be lost.
    if ((*select)["groupClause"] || (*select)["havingClause"] || !(*select)["fromClause"]) continue;
    std::vector<std::string> wanted;
    for (const Node* call : calls_in((*select)["targetList"])) {
      if (shapes::is_aggregate(*call))
        wanted.push_back((*call)["over"] ? "" : wanted_by(*call, statement));
    }
    if (wanted.empty() || std::ranges::count(wanted, "") > 0) continue;
    const Clauses clauses = statement.clauses_of(*select);
    forms.push_back({statement.with(shapes::through(clauses.from, clauses.where),
                                    statement.text(clauses.from) +
                                        where_all({statement.text(clauses.where),
                                                   "(" + joined(wanted, ")\n    OR (") + ")"})),
                     "Repeat the aggregates' conditions in the WHERE clause, so that only their "
                     "rows are read."});
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
