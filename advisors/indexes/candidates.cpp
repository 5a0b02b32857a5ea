#include "advisors/indexes/candidates.h"

#include <utility>

#include "advisors/indexes/facts.h"
#include "advisors/indexes/other_methods.h"
#include "model/traits.h"

namespace headroom::advisors::indexes {
namespace {

constexpr std::size_t kMostChecked = 2;
constexpr std::size_t kMostCovered = 4;
constexpr double kMostCoveredBytes = 80;
constexpr double kUnknownColumnBytes = 16;
// With this many rows for each distinct key, a b-tree stores the key once and shrinks severalfold.
constexpr double kRowsToDeduplicate = 10;

void add_key(std::vector<Key>& keys, const Key& key) {
  if (!has_key(keys, key)) keys.push_back(key);
}

// Beside a named state, a number is more often a lane or a tenant that other calls vary.
bool belongs_in_predicate(const Filter& state, const Lookup& lookup) {
  const auto is_number = [](const Filter& filter) {
    return is_single_state(filter) &&
           filter.constants.front().find_first_not_of("-0123456789") == std::string::npos;
  };
  return !is_number(state) || std::ranges::all_of(lookup.states, is_number);
}

// With `partial`, the states become the predicate. Without it they are keys, which also serves
// statements that ask for other states.
CreateIndex index_for(const Lookup& lookup, const Table& table, bool partial) {
  CreateIndex index{.table = table.name, .keys = lookup.equal};
  std::vector<Key> last;
  for (const Filter& state : lookup.states) {
    const Column* column = find_column(table, state.column);
    if ((partial && belongs_in_predicate(state, lookup)) || !column || !column->sortable) {
      index.predicate.push_back(state);
    } else {
      add_key(is_single_state(state) ? index.keys : last, key_of(state));
    }
  }
  for (const Key& key : lookup.tail) add_key(index.keys, key);
  for (const Key& key : last) add_key(index.keys, key);
  for (std::size_t i = 0; i < std::min(lookup.checked.size(), kMostChecked); ++i) {
    add_key(index.keys, lookup.checked[i]);
  }
  return index;
}

// An index needs a key even where its predicate does all the work.
void ensure_key(CreateIndex& index, const Table& table) {
  for (const Filter& state : index.predicate) {
    const Column* column = find_column(table, state.column);
    if (index.keys.empty() && column && column->sortable) index.keys.push_back({state.column});
  }
}

// INCLUDE turns deduplication off, so columns of few values go among the keys.
std::optional<CreateIndex> covering(CreateIndex index, const Need& need) {
  std::vector<std::string> missing = columns_missing(index, *need.access);
  std::vector<std::string> extra;
  for (const std::string& column : need.access->grouped_by) {
    if (contains(missing, column)) add_once(extra, column);
  }
  add_all(extra, missing);
  double bytes = 0;
  bool all_few = true;
  for (const std::string& name : extra) {
    const Column* column = find_column(*need.table, name);
    if (!column || !column->sortable) return std::nullopt;
    bytes += column->average_bytes.value_or(kUnknownColumnBytes);
    const double rows = rows_of(*need.table);
    all_few = all_few && column->distinct_values.value_or(rows) * kRowsToDeduplicate <= rows;
  }
  if (extra.size() > kMostCovered || bytes > kMostCoveredBytes) return std::nullopt;
  for (const std::string& column : extra) {
    if (all_few || index.keys.empty() || contains(need.access->grouped_by, column)) {
      index.keys.push_back({column});
    } else {
      index.included.push_back(column);
    }
  }
  return index;
}

// The lookup without the columns whose updates would stop being heap-only.
Lookup sparing(Lookup lookup, const std::vector<std::string>& columns) {
  const auto is_spared = [&](const auto& part) { return contains(columns, part.column); };
  std::erase_if(lookup.equal, is_spared);
  std::erase_if(lookup.checked, is_spared);
  // Without its state, a queue's index would lead through ever more finished rows.
  if (!lookup.sorted) std::erase_if(lookup.states, is_spared);
  lookup.tail.erase(std::ranges::find_if(lookup.tail, is_spared), lookup.tail.end());
  return lookup;
}

// What is left of the index on an engine that lacks some of its features.
void fit(CreateIndex& index, const Run& run) {
  const Traits& engine = traits_of(run.server.dialect);
  if (!engine.partial_indexes) index.predicate.clear();
  if (!engine.expression_indexes) {
    const auto is_expression = [](const auto& part) { return !part.expression.empty(); };
    index.keys.erase(std::ranges::find_if(index.keys, is_expression), index.keys.end());
    std::erase_if(index.predicate, is_expression);
  }
  for (const Index* other : run.catalog.indexes_on(index.table)) {
    if (!other->clustered) continue;  // every index holds its keys
    std::erase_if(index.included,
                  [&](const std::string& column) { return has_key(other->keys, {column}); });
  }
  if (!engine.included_columns) {
    for (const std::string& column : std::exchange(index.included, {}))
      add_key(index.keys, {column});
  }
  for (Key& key : index.keys) {
    if (!engine.null_order) key.nulls_first.reset();
  }
}

bool same_conditions(const std::vector<Filter>& one, const std::vector<Filter>& other) {
  return implies({.filters = one}, other) && implies({.filters = other}, one);
}

// A test such as `state < 'active'` is read back from the catalog with a range beside it.
std::vector<Filter> without_ranges(std::vector<Filter> filters) {
  std::erase_if(filters, [](const Filter& f) { return f.comparison == Comparison::range; });
  return filters;
}

bool exists(const CreateIndex& wanted, const Catalog& catalog) {
  return std::ranges::any_of(catalog.indexes_on(wanted.table), [&](const Index* index) {
    const std::vector<std::string> stored = columns_of(layout_of(*index));
    const auto is_stored = [&](const std::string& column) { return contains(stored, column); };
    if (!wanted.method.empty()) {
      const bool has_class =
          wanted.extension.empty() || index->definition.find("_trgm_ops") != std::string::npos;
      return index->valid && index->method == wanted.method && has_class && was_scanned(*index) &&
             has_key(index->keys, wanted.keys.front());
    }
    return index->valid && index->method == "btree" && is_prefix(wanted.keys, index->keys) &&
           std::ranges::all_of(wanted.included, is_stored) &&
           same_conditions(wanted.predicate, without_ranges(index->filters));
  });
}

// For where the server will not index a function or a cast.
Lookup without_calls(Lookup lookup) {
  const auto calls = [](const auto& part) { return has_call(part.expression); };
  std::erase_if(lookup.equal, calls);
  std::erase_if(lookup.checked, calls);
  std::erase_if(lookup.states, calls);
  lookup.tail.erase(std::ranges::find_if(lookup.tail, calls), lookup.tail.end());
  return lookup;
}

// Empty where the engine cannot build it, or it is there.
std::optional<CreateIndex> if_new(CreateIndex index, const Table& table, const Run& run) {
  fit(index, run);
  ensure_key(index, table);
  if (index.keys.empty() || exists(index, run.catalog)) return std::nullopt;
  return index;
}

bool is_indexed(const Lookup& lookup, const Access& access, const Catalog& catalog) {
  return std::ranges::any_of(catalog.indexes_on(access.table), [&](const Index* index) {
    return index->valid && index->method == "btree" && serves(layout_of(*index), lookup, access);
  });
}

// An index for each arm that has none. `beside` are conditions that hold in every arm.
Fix for_each_arm(const Choice& choice, const std::vector<Filter>& beside, bool partial,
                 const Need& need, const Run& run) {
  const Table& table = *need.table;
  Fix fix;
  for (const std::vector<Filter>& own : choice) {
    Access arm{.table = table.name, .filters = own};
    for (const Filter& filter : beside) {
      if (std::ranges::count(own, filter.column, &Filter::column) == 0)
        arm.filters.push_back(filter);
    }
    if (is_pinned(arm, table, run.catalog)) continue;
    Need search{.table = &table};
    if (traits_of(run.server.dialect).index_methods)
      std::ranges::copy_if(own, std::back_inserter(search.searches), is_search);
    const std::vector<Lookup> lookups = lookups_of(arm, table, run.catalog);
    if (search.searches.empty() && lookups.empty()) return {};  // so the table is scanned anyway
    if (search.searches.empty() && is_indexed(lookups.front(), arm, run.catalog)) continue;
    const CreateIndex wanted = search.searches.empty() ? index_for(lookups.front(), table, partial)
                                                       : search_indexes(search).front();
    if (const auto index = if_new(wanted, table, run)) add_once(fix.indexes, *index);
  }
  return fix;
}

}  // namespace

std::vector<Fix> candidates_for(const Need& need, const Run& run) {
  const Table& table = *need.table;
  const bool partial = traits_of(run.server.dialect).partial_indexes;
  std::vector<Fix> fixes;
  const auto offer = [&](std::optional<CreateIndex> index, bool spares_writers = false) {
    if (index) index = if_new(*index, table, run);
    if (index) add_once(fixes, {{*index}, spares_writers});
  };
  const auto offer_for_arms = [&](const std::vector<Filter>& beside, bool with_predicates) {
    for (const Choice& choice : need.choices) {
      const Fix fix = for_each_arm(choice, beside, with_predicates, need, run);
      if (!fix.indexes.empty()) add_once(fixes, fix);
    }
  };
  for (const Lookup& lookup : need.lookups) offer(index_for(lookup, table, partial));
  offer_for_arms(need.access->filters, partial);
  for (const CreateIndex& index : search_indexes(need)) offer(index);
  if (!need.lookups.empty()) {
    offer(index_for(sparing(need.lookups.front(), heap_only_columns(table, run)), table, partial),
          true);
  }
  if (need.to_cover) offer(covering(index_for(*need.to_cover, table, partial), need));
  for (const Lookup& lookup : need.lookups) offer(index_for(lookup, table, false));
  if (!need.reading) return fixes;

  // These are for a trial to choose from.
  offer_for_arms(need.access->filters, false);
  offer_for_arms({}, partial);
  for (const Lookup& lookup : need.lookups) offer(index_for(without_calls(lookup), table, partial));
  for (const CreateIndex& index : block_range_indexes(need, run)) offer(index, true);
  return fixes;
}

std::vector<CreateIndex> candidates_for(const Access& access, const Run& run) {
  const Table* table = run.catalog.find_table(access.table);
  std::vector<CreateIndex> indexes;
  if (!table || is_tiny(*table) || access.write == Write::insert) return indexes;
  for (const Lookup& lookup : lookups_of(access, *table, run.catalog)) {
    if (is_indexed(lookup, access, run.catalog)) continue;
    const bool partial = traits_of(run.server.dialect).partial_indexes;
    if (const auto index = if_new(index_for(lookup, *table, partial), *table, run))
      add_once(indexes, *index);
  }
  return indexes;
}

std::vector<std::string> heap_only_columns(const Table& table, const Run& run) {
  if (!traits_of(run.server.dialect).heap_only_updates) return {};
  std::vector<std::string> indexed;
  for (const Index* index : run.catalog.indexes_on(table.name)) add_all(indexed, index->columns);
  const auto is_indexed = [&](const std::string& column) { return contains(indexed, column); };
  std::vector<std::string> columns;
  for (const Statement* statement : writers_of(run, table.name, {Write::update})) {
    for (const Access& access : statement->shape->accesses) {
      if (statement->calls > 0 && access.table == table.name &&
          std::ranges::none_of(access.columns_written, is_indexed)) {
        add_all(columns, access.columns_written);
      }
    }
  }
  return columns;
}

std::vector<const Index*> superseded_by(const CreateIndex& index, const Catalog& catalog) {
  const std::vector<std::string> stored =
      columns_of({.keys = index.keys, .included = index.included});
  const auto is_stored = [&](const std::string& column) { return contains(stored, column); };
  std::vector<const Index*> found;
  if (!index.method.empty()) return found;
  for (const Index* old : catalog.indexes_on(index.table)) {
    if (is_optional(*old) && old->valid && old->method == "btree" && old->plain_keys &&
        !old->keys.empty() && is_prefix(old->keys, index.keys) &&
        std::ranges::all_of(old->included, is_stored) &&
        same_conditions(index.predicate, without_ranges(old->filters))) {
      found.push_back(old);
    }
  }
  return found;
}

}  // namespace headroom::advisors::indexes
