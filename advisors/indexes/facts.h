#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/proposal.h"

// What the index rules all need to know about a run.
namespace headroom::advisors::indexes {

// From the root of a b-tree to a leaf: what it takes to find or to add one entry.
constexpr double kDescentBuffers = 3;

template <class T>
bool contains(const std::vector<T>& items, const T& item) {
  return std::ranges::find(items, item) != items.end();
}

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (!contains(items, item)) items.push_back(item);
}

template <class T>
void add_all(std::vector<T>& items, const std::vector<T>& more) {
  for (const T& item : more) add_once(items, item);
}

double pages_of(const Table& table);
double rows_of(const Table& table);
// Reading it whole costs about as little as an index would.
bool is_tiny(const Table& table);

// Inserts, and updates that were not heap-only: each adds an entry to every index.
double index_writes(const Table& table);
// The share of the load's buffers that these are, from 0 to 1.
double share_of_load(const Run& run, double buffers);
// "Each of the run's 1,200 inserts and ... writes to it", or that there were none.
std::string write_cost(const Table& table);

// The statements that write to the table in one of these ways.
std::vector<const Statement*> writers_of(const Run& run, const Relation& table,
                                         const std::vector<Write>& writes);
// At the buffers of the operations that send these statements, and the plan of the first.
Aim aim_at(const std::vector<const Statement*>& statements);
// On a live store, as far back as its counters go.
bool was_scanned(const Index& index);
// It enforces nothing, so dropping it can cost only time.
bool is_optional(const Index& index);
// It can find the rows that refer to one row of the parent.
bool supports(const Index& index, const ForeignKey& key, const Catalog& catalog);
// Some foreign key would have no index that is sure to stay, were this one dropped.
bool guards_foreign_key(const Index& index, const Catalog& catalog);

// The two keys sort alike or, with `reversed`, in exactly opposite ways.
bool sorts_like(const Key& one, const Key& other, bool reversed);
// An index on `longer` gives every order and lookup that one on `keys` does.
bool is_prefix(const std::vector<Key>& keys, const std::vector<Key>& longer);

// The index's definition, as a step that would create it.
CreateIndex layout_of(const Index& index);
// Every column that keys, INCLUDE or predicate name.
std::vector<std::string> columns_of(const CreateIndex& index);
// Those of its keys and its predicate.
std::vector<std::string> expressions_of(const CreateIndex& index);
bool names_column(const std::string& expression, const std::string& column);
// Some value may make it raise an error, as a text that is cast to a number does.
bool can_fail(const std::string& expression, const Table& table);
// The text columns that a b-tree would hold, and that take values of any length.
std::vector<const Column*> unbounded_columns(const CreateIndex& index, const Table& table);
// For people: "task (lane, urgency DESC) where phase = 'ready'".
std::string describe(const CreateIndex& index);
std::string names_of(const std::vector<const Index*>& indexes);
Change drop_all(const std::vector<const Index*>& indexes);
// That only this load was seen, and for how long.
std::string unseen_readers_caveat(const Run& run);

}  // namespace headroom::advisors::indexes
