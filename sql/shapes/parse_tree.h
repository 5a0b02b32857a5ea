#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headroom::shapes {

// A node of PostgreSQL's raw parse tree, a list of them, or a scalar. Kinds and fields have the
// names of the server's parsenodes.h. What is absent reads as an empty node, so paths need no
// checks.
struct Node {
  std::string kind;   // "SelectStmt"; empty for lists, scalars and fields that have a fixed type
  std::string field;  // its name within its parent
  std::string text;   // of a scalar or a String; for an A_Const, the SQL literal
  std::vector<Node> children;

  const Node& operator[](std::string_view name) const;
  // The first and last items of a list.
  const Node& front() const;
  const Node& back() const;
  auto begin() const { return children.begin(); }
  auto end() const { return children.end(); }
  std::size_t size() const { return children.size(); }
  // It is present and, if it is a flag, set.
  explicit operator bool() const { return !kind.empty() || !text.empty() || !children.empty(); }
};

// Calls `visit` on the node and, where that returns true, on its descendants.
template <class Visit>
void walk(const Node& node, const Visit& visit) {
  if (!visit(node)) return;
  for (const Node& child : node) walk(child, visit);
}

// The list of statements. Empty where the text is not valid, is over 1 MB, or nests so deeply that
// the parser could run out of stack.
std::optional<Node> parse(std::string_view sql);

}  // namespace headroom::shapes
