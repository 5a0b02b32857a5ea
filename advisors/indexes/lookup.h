#pragma once

#include <vector>

#include "model/catalog.h"
#include "model/change.h"

namespace headroom::advisors::indexes {

// One way in which a b-tree could find the rows of a table access.
struct Lookup {
  std::vector<Key> equal;      // each has one value for a scan, so their order is free
  std::vector<Key> tail;       // what must come next: the sort keys, or a list or range column
  bool sorted = false;         // the tail is an ORDER BY, so its directions matter
  std::vector<Key> checked;    // other tested columns: as last keys they save visits to the table
  std::vector<Filter> states;  // conditions that the statement's text fixes
  bool from_join = false;      // the first of `equal` takes its values from another table
};

// The likeliest first: in the wanted order, by list or range, then from each join. Empty where no
// b-tree could help, or where a unique index already pins the rows down.
std::vector<Lookup> lookups_of(const Access& access, const Table& table, const Catalog& catalog);

// A unique index finds the access's rows.
bool is_pinned(const Access& access, const Table& table, const Catalog& catalog);

// A whole condition kept as an expression, such as `tries < most`.
bool is_test(const Filter& filter);
Lookup without_tests(Lookup lookup);
// It tests the parts of a document, an array, a range or a text.
bool is_search(const Filter& filter);
// It calls a function or makes a cast, and an index can hold that only if it is immutable.
bool has_call(const std::string& expression);

// Every row that the access wants is in an index with this predicate.
bool implies(const Access& access, const std::vector<Filter>& predicate);

// The index leads straight to the lookup's rows, in its order.
bool serves(const CreateIndex& index, const Lookup& lookup, const Access& access);

// The columns that the access reads and the index lacks, so that it must visit the table.
std::vector<std::string> columns_missing(const CreateIndex& index, const Access& access);

// The state has one value, so that it could lead an index as an equality does.
bool is_single_state(const Filter& state);

Key key_of(const Filter& filter);
bool has_key(const std::vector<Key>& keys, const Key& key);  // in either direction

}  // namespace headroom::advisors::indexes
