#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/shape.h"
#include "sql/shapes/parse_tree.h"

// Expressions as text. A statement and an index definition that mean the same give the same text,
// although the server adds casts and brackets to the second.
namespace headroom::shapes {

// The SQL literal that the node is, without its casts.
std::optional<std::string> literal_of(const Node& node);

// The same for each item of an IN list, an ARRAY[...] or a '{a,b}'. Empty unless all are literals.
std::vector<std::string> literals_of(const Node& list);

// Skips casts to text, such as the server puts on a varchar.
const Node& without_text_casts(const Node& node);

// SQL that an index could hold, with unqualified columns. Empty where the expression has a
// parameter, a subquery or a rarer construct. Casts to text are left out, except on `not_text`.
std::optional<std::string> expression_sql(const Node& node,
                                          const std::vector<std::string>& not_text = {});

// A key with the direction of a SortBy or an IndexElem, and no column yet.
Key directed_key(const Node& direction, const Node& nulls);

}  // namespace headroom::shapes
