#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

namespace headroom::advisors::rewrites {

// A scalar subquery, an ARRAY() and a WITH query that locks are each run once. One in FROM or under
// IN may become the inner side of a nested loop, and then skips the rows that it locked before.
bool may_claim_too_many(const Written& statement) {
  const auto claims = [](const Node& select) {
    return select["limitCount"] &&
           select["lockingClause"].front()["waitPolicy"].text == "LockWaitSkip";
  };
  bool may = false;
  for (const Node* write : queries_in(statement)) {
    if (!(*write)["relation"]) continue;
    for (const char* clause : {"whereClause", "fromClause", "usingClause"}) {
      walk((*write)[clause], [&](const Node& node) {
        may |= claims(node["subquery"]) ||
               (node["subLinkType"].text == "ANY_SUBLINK" && claims(node["subselect"]));
        return node.kind != "SelectStmt";
      });
    }
  }
  return may;
}

}  // namespace headroom::advisors::rewrites
