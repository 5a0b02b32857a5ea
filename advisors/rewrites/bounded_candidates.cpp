#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

namespace headroom::advisors::rewrites {

std::vector<Rewritten> bounded_candidates(const Written& statement, const Catalog& /*catalog*/) {
  constexpr int kSpareRows = 100;
  std::vector<Rewritten> forms;
  for (const Node* common : statement.nodes("CommonTableExpr")) {
    const Node& all = (*common)["ctequery"];
    const auto is_its_name = [&](const Node* range) {
      return (*range)["relname"].text == (*common)["ctename"].text;
    };
    const Clauses inner = statement.clauses_of(all);
    if (all.kind != "SelectStmt" || inner.order.empty() || all["limitCount"] ||
        std::ranges::count_if(statement.nodes("RangeVar"), is_its_name) != 1) {
      continue;
    }
    for (const Node* query : statement.nodes("SelectStmt")) {
      const Node& reader = *query;
      const Clauses outer = statement.clauses_of(reader);
      const bool tries_lock =
          reader["whereClause"]["funcname"].back().text.starts_with("pg_try_advisory");
      if (reader["fromClause"].size() != 1 || !is_its_name(&reader["fromClause"].front()) ||
          outer.limit.empty() || reader["sortClause"] || reader["groupClause"] ||
          reader["distinctClause"] || reader["limitOffset"] ||
          !calls_in(reader["targetList"]).empty() || (reader["whereClause"] && !tries_lock)) {
        continue;
      }
      forms.push_back(
          {statement.with(inner.order,
                          fmt::format("{} LIMIT {}{}", statement.text(inner.order),
                                      statement.text(outer.limit),
                                      tries_lock ? fmt::format(" + {}", kSpareRows) : "")),
           "Put a LIMIT inside the WITH query, so that it does not sort every candidate.",
           tries_lock
               ? fmt::format("It looks at only {} spare candidates, and finds too few rows if "
                             "other sessions hold "
                             "more locks than that. Keep that number above the number of workers.",
                             kSpareRows)
               : "Among rows that tie in the order, it may pick others."});
    }
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
