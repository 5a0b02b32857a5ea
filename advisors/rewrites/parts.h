#pragma once

#include <optional>

#include "advisors/rewrites/pattern.h"

// The parts of a statement that several patterns look for.
namespace headroom::advisors::rewrites {

using Columns = std::vector<const Column*>;

// A table, as one query names it.
struct NamedTable {
  const Table* table = nullptr;
  std::string alias;  // or its own name
  std::string from;   // SQL that brings it into a query under that alias

  std::string alias_sql() const;
  std::string sql_of(const std::string& column) const;
  // Null unless the node is just one of its columns.
  const Column* column_of(const Node& node) const;
  // Those of its columns that the node names anywhere.
  Columns columns_in(const Node& node) const;
  // Empty unless each item of the list is just one of its columns.
  Columns columns_listed(const Node& list) const;
  std::string sql_of(const Columns& columns) const;
};

std::optional<NamedTable> named_table(const Node& range, const Catalog& catalog);
// Empty unless the SELECT reads one table, and nothing else.
std::optional<NamedTable> only_table(const Node& select, const Catalog& catalog);

// Its unique and foreign keys hold for every row that a query sees.
bool has_firm_keys(const NamedTable& named, const Catalog& catalog);
// Its list of results calls a window function or one that returns a set, so that its rows do not
// follow one by one from those of its tables.
bool reshapes_rows(const Node& select, const Catalog& catalog);

// Every SELECT, UPDATE and DELETE in the statement, the outermost first.
std::vector<const Node*> queries_in(const Written& statement);
// The calls in it, but not those in its subqueries.
std::vector<const Node*> calls_in(const Node& node);

// A condition of the form `left sign right`, where the sign is made of <, = and >.
struct Compared {
  Tokens left;
  std::string sign;  // empty where it is no such condition
  Tokens right;
};
Compared compared_in(Tokens condition);

// Of a ColumnRef.
std::string sql_of_column(const Node& column);

// " WHERE (a) AND (b)", without those that are empty.
std::string where_all(const std::vector<std::string>& conditions);

// The columns of the table's key, as a list.
std::string key_sql(const NamedTable& named, const Catalog& catalog);
// The condition that a row is among those that `rest` finds, which is a query from its FROM on.
// Empty where the table has no key.
std::string key_among(const NamedTable& named, const std::string& rest, const Catalog& catalog);

// A query for the values that the condition lets the column have. Empty where it lists none.
std::string values_listed(Tokens conjunct, const Column& column, const NamedTable& named,
                          const Written& statement);

// Each item of its ORDER BY is of the table's columns, and none is a position or a result's name.
bool sorts_by_columns(const Node& select, const NamedTable& named);
// The clause names no other table of the SELECT.
bool is_only_of(const NamedTable& named, const Node& clause, const Node& select);

// A query for each value of the columns, without NULLs, in the rows that meet `conditions`. It
// descends an index once for each. Empty where several columns allow NULLs, which it would miss.
std::string each_value_of(const NamedTable& named, const Columns& columns,
                          std::vector<std::string> conditions);

// "name_1, name_2"
std::string numbered(std::string_view name, std::size_t count);

}  // namespace headroom::advisors::rewrites
