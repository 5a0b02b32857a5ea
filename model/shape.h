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
  join,       // equal to a column of another table access
  contains,   // a document, an array or a range holds a value: @>
  overlaps,   // the other tests of its parts: &&, <@, ? and @@
  substring,  // LIKE '%abc%', ILIKE, or a regular expression
  other,      // the column is tested in a way that no index can serve
};

// One of the conditions that are ANDed together for a table.
struct Filter {
  std::string column;
  Comparison comparison = Comparison::equal;
  // SQL literals ('ready', true, 3), where the statement's text fixes them. Empty for parameters,
  // and for anything that is not a state constant: reports get passed around.
  std::vector<std::string> constants;
  // Set where the test is on an expression, such as lower(name). `column` is its first.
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

// The conditions of each arm of an OR.
using Choice = std::vector<std::vector<Filter>>;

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

  // The rest is not stored.
  std::vector<Choice> choices;
  // From a plan: the keys that each of its joins gives at once, and whether it sorts by `order`.
  std::vector<std::vector<Key>> joins;
  bool sorted = false;
};

struct Shape {
  std::vector<Access> accesses;
  std::vector<std::string> functions;  // the names of those it calls, without schema
};

}  // namespace headroom
