#pragma once

#include <optional>
#include <vector>

#include "model/shape.h"
#include "sql/shapes/scope.h"

namespace headroom::shapes {

// A column, or an expression of the columns of one table, with the first of those.
struct Term {
  Reference reference;
  std::string expression;
};

struct Condition {
  Reference reference;
  Filter filter;
  std::optional<Reference> partner;  // the other side of a join
};

// Empty unless the expression is of one source in `scope` itself, and an index could hold it.
std::optional<Term> term_of(const Node& expression, const Scope& scope);

// The parts of a clause that are ANDed together.
std::vector<const Node*> conjuncts_of(const Node& clause);

// What a clause demands of the columns of `scope` itself. A test that a partial index could repeat
// and that Comparison cannot express, such as `state < 'active'` or `tries < most`, becomes an
// expression that equals true.
std::vector<Condition> conditions_of(const Node& clause, const Scope& scope);

// For an OR, each source of `scope` that every arm tests, with the conditions of each arm on it.
std::vector<std::vector<std::vector<Condition>>> choices_of(const Node& clause, const Scope& scope);

// Both sides of `left = right`.
std::vector<Condition> join_of(const Reference& left, const Reference& right);

}  // namespace headroom::shapes
