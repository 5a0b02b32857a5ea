#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/relation.h"

// What a statement asks of each table, in terms that no engine owns.
namespace headroom {

enum class Comparison {
  equal,   // to one value that is fixed while the table is read
  any_of,  // IN, = ANY
  not_equal,
  range,
  prefix,  // LIKE 'abc%'
  is_null,
  is_not_null,
  join,   // equal to a column of another table access
  other,  // the column is tested in a way that a b-tree cannot serve
};

// One of the conditions that are ANDed together for a table.
struct Filter {
  std::string column;
  Comparison comparison = Comparison::equal;
  // SQL literals ('ready', true, 3), where the statement's text fixes them. Empty for parameters,
  // and for anything that is not a state constant: reports get passed around.
  std::vector<std::string> constants;
  // Set where the test is on an expression of the column, such as lower(name).
  std::string expression;

  bool operator==(const Filter&) const = default;
};

// A column of an ORDER BY or of an index.
struct Key {
  std::string column;  // empty for an expression
  bool descending = false;
  std::optional<bool> nulls_first;  // empty: the default for the direction
  std::string expression;

  bool operator==(const Key&) const = default;
};

enum class Write { none, insert, update, remove };

// One mention of a table in a statement, its subqueries or its CTEs.
struct Access {
  Relation table;
  std::vector<Filter> filters;
  std::vector<Key> order;  // also for min() and max() of a column
  bool limited = false;    // only the first rows in `order` are wanted
  std::vector<std::string> grouped_by;
  std::vector<std::string> columns_read;  // wherever they appear; all of them for `*`
  bool locks_rows = false;
  Write write = Write::none;
  std::vector<std::string> columns_written;  // by an update
};

struct Shape {
  std::vector<Access> accesses;
  std::vector<std::string> functions;  // the names of those it calls, without schema
};

// A step of an executed plan. Rows are for one loop, buffers for all loops and all children.
struct PlanNode {
  std::string operation;  // "Seq Scan", "Sort", ...
  std::optional<Relation> table;
  std::string index;
  std::vector<std::string> details;  // conditions and sort keys, without literals
  double estimated_rows = 0;
  double rows = 0;
  double rows_removed = 0;  // read, then dropped by a filter
  double loops = 0;
  double buffers = 0;
  std::vector<PlanNode> children;
  std::optional<double> rows_locked;  // by the whole statement, gaps included; on the root only
  // To run the whole statement, and to plan it; on the root only.
  std::optional<double> ms;
  std::optional<double> planning_ms;
  bool adds_up = false;  // it computes a sum, count or the like, which needs every row it is given
};

}  // namespace headroom
