#pragma once

#include <optional>

#include "advisors/rewrites/pattern.h"

// The parts of a statement that several patterns look for.
namespace headroom::advisors::rewrites {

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
  std::vector<const Column*> columns_in(const Node& node) const;
};

std::optional<NamedTable> named_table(const Node& range, const Catalog& catalog);
// Empty unless the SELECT reads one table, and nothing else.
std::optional<NamedTable> only_table(const Node& select, const Catalog& catalog);

// Every SELECT, UPDATE and DELETE in the statement, the outermost first.
std::vector<const Node*> queries_in(const Written& statement);
// The calls in it, but not those in its subqueries.
std::vector<const Node*> calls_in(const Node& node);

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

// A query for each value of the column but NULL, in the rows that meet `conditions`. It descends an
// index once for each value.
std::string each_value_of(const NamedTable& named, const Column& column,
                          std::vector<std::string> conditions);

}  // namespace headroom::advisors::rewrites
