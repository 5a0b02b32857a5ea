#pragma once

#include <utility>
#include <vector>

#include "model/catalog.h"
#include "sql/shapes/conditions.h"

namespace headroom::shapes {

// Collects what the clauses of a statement ask, under the table accesses that they reach.
class ShapeBuilder {
 public:
  Source add_table(const Table& table);
  void add_function(const std::string& name);
  void add(const Condition& condition);
  void add_choice(const std::vector<std::vector<Condition>>& arms);
  void add_filter(const Output& column, Filter filter);
  void mark_read(const Output& column);
  // For the tables of these columns or, where none is known, the first in the scope.
  void mark_written(const Node& columns, const Scope& scope, Write write);
  // Keeps the leading keys that belong to one source.
  void set_order(const std::vector<std::pair<Term, Key>>& keys, bool limited);
  // The source's rows are worked out in full before anything outside can filter them.
  void seal(Source& source);

  // Valid until the next add_table().
  Access& access(std::size_t position) { return shape_.accesses[position]; }

  Shape finish() &&;

 private:
  Shape shape_;
  std::vector<std::pair<Origin, Origin>> joins_;
};

}  // namespace headroom::shapes
