#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/shapes/parse_tree.h"

// What the names in one level of a query refer to.
namespace headroom::shapes {

// A column of one of Shape::accesses.
struct Origin {
  std::size_t access = 0;
  std::string column;

  bool operator==(const Origin&) const = default;
};

// A column of a table, or of a query's result.
struct Output {
  std::string name;
  std::string type;  // empty where it is not known
  // The stored columns that a condition on this one reaches: several for a UNION, and none where
  // the value is computed or lies behind a LIMIT.
  std::vector<Origin> origins;
};

// An item of a FROM clause.
struct Source {
  std::string alias;
  std::vector<Output> columns;
  std::vector<std::size_t> accesses;  // the tables whose rows it passes on
  bool open = false;                  // it may have other columns too

  const Output* find(const std::string& name) const;
  // Applies a list of column aliases.
  void rename(const Node& names);
};

struct Scope {
  const Scope* outer = nullptr;
  std::vector<Source> sources;
  std::vector<Source> ctes;

  const Source* find_cte(const std::string& name) const;
};

struct Reference {
  const Scope* scope = nullptr;
  std::size_t source = 0;
  Output column;

  bool is_same_source(const Reference& other) const {
    return scope == other.scope && source == other.source;
  }
  bool is_same_column(const Reference& other) const {
    return is_same_source(other) && column.name == other.column.name;
  }
};

// Empty for anything but a ColumnRef that names a column: a function's variable, say.
std::optional<Reference> resolve(const Node& node, const Scope& scope);

// The columns of `scope` itself that an expression mentions outside its subqueries, each once.
std::vector<Reference> columns_in(const Node& expression, const Scope& scope);

// The columns that `*` or `alias.*` stands for. Empty for any other node.
std::vector<Output> expand_star(const Node& node, const Scope& scope);

}  // namespace headroom::shapes
