#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

namespace headroom::advisors::rewrites {

std::vector<Rewritten> page_by_key(const Written& statement, const Catalog& /*catalog*/) {
  const auto skips_rows = [](const Node* select) {
    const Node& offset = (*select)["limitOffset"];
    return offset && offset.text != "0" && (*select)["sortClause"];
  };
  if (std::ranges::none_of(statement.nodes("SelectStmt"), skips_rows)) return {};
  return {
      {.action = "Page by key: pass the last row's sort key in place of an OFFSET, which reads "
                 "every row that it skips.",
       .differs =
           "The application must keep that key, and can no longer jump to a page by its number."}};
}

}  // namespace headroom::advisors::rewrites
