#include "advisors/indexes/lookup.h"

#include <ranges>

#include "advisors/indexes/facts.h"
#include "model/traits.h"
#include "sql/quote.h"
#include "sql/tokens.h"

namespace headroom::advisors::indexes {
namespace {

// A b-tree refuses an entry of over 2,700 bytes, and an average hides longer values.
constexpr double kWidestKeyBytes = 500;

bool is_state(const Filter& filter) {
  return !filter.constants.empty() || filter.comparison == Comparison::is_null ||
         filter.comparison == Comparison::is_not_null;
}

bool can_be_key(const Key& key, const Table& table) {
  if (!key.expression.empty()) return true;
  const Column* column = find_column(table, key.column);
  return column && column->sortable && column->average_bytes.value_or(0) <= kWidestKeyBytes;
}

// LIKE can use a b-tree only in the C collation.
Key prefix_key(const Filter& filter) {
  const std::string subject =
      filter.expression.empty() ? in_quotes(filter.column, '"') : filter.expression;
  return {.expression = "(" + subject + ") COLLATE \"C\""};
}

// The filters that compare in this way with a value that varies, the most selective first.
std::vector<Key> keys_compared(Comparison comparison, const Access& access, const Table& table,
                               Key (*key_for)(const Filter&) = key_of) {
  std::vector<Filter> filters;
  for (const Filter& filter : access.filters) {
    const bool has_test = std::ranges::any_of(access.filters, [&](const Filter& other) {
      return is_test(other) && other.column == filter.column;
    });
    if (filter.comparison != comparison || is_state(filter)) continue;
    if ((!has_test || comparison != Comparison::range) && can_be_key(key_of(filter), table)) {
      filters.push_back(filter);
    }
  }
  std::ranges::stable_sort(filters, std::greater{}, [&](const Filter& filter) {
    const Column* column = find_column(table, filter.column);
    return column ? column->distinct_values.value_or(0) : 0;
  });
  std::vector<Key> keys;
  for (const Filter& filter : filters) {
    add_once(keys, key_for(filter));
  }
  return keys;
}

std::vector<Filter> states_of(const Access& access, const Table& table) {
  std::vector<Filter> states;
  for (const Filter& filter : access.filters) {
    const Column* column = find_column(table, filter.column);
    // A null test on a NOT NULL column is about an outer join, not about stored rows.
    if (column && is_state(filter) && (column->nullable || !filter.constants.empty())) {
      states.push_back(filter);
    }
  }
  return states;
}

// The keys hold a whole unique index, so each lookup finds one row.
bool is_unique(const std::vector<Key>& keys, const Access& access, const Catalog& catalog) {
  return std::ranges::any_of(catalog.indexes_on(access.table), [&](const Index* index) {
    return index->unique && index->valid && !index->keys.empty() &&
           implies(access, index->filters) &&
           std::ranges::all_of(index->keys, [&](const Key& key) { return has_key(keys, key); });
  });
}

std::vector<Key> fixed_keys(const Lookup& lookup) {
  std::vector<Key> keys = lookup.equal;
  for (const Filter& state : lookup.states) {
    if (is_single_state(state)) add_once(keys, key_of(state));
  }
  return keys;
}

std::vector<Key> useful_order(const Access& access, const Table& table, const Lookup& base) {
  std::vector<Key> order;
  if (!access.limited && !access.sorted) return order;
  for (const Key& key : access.order) {
    if (!can_be_key(key, table)) break;
    if (!has_key(fixed_keys(base), key)) order.push_back(key);
  }
  return order;
}

Lookup with_tail(Lookup lookup, std::vector<Key> tail, const std::vector<Key>& others) {
  lookup.tail = std::move(tail);
  for (const Key& key : others) {
    if (!has_key(lookup.tail, key) && !has_key(lookup.equal, key)) lookup.checked.push_back(key);
  }
  return lookup;
}

// A join along a compound foreign key gives all of its columns at once.
std::vector<Key> joined_with(const Key& join, const std::vector<Key>& joins, const Access& access,
                             const Catalog& catalog) {
  const auto is_joined = [&](const std::string& column) { return has_key(joins, {column}); };
  for (const ForeignKey& key : catalog.foreign_keys) {
    if (key.table != access.table && key.parent != access.table) continue;
    const auto& columns = key.table == access.table ? key.columns : key.parent_columns;
    if (columns.size() < 2 || !contains(columns, join.column) ||
        !std::ranges::all_of(columns, is_joined)) {
      continue;
    }
    std::vector<Key> keys;
    keys.reserve(columns.size());
    for (const std::string& column : columns) keys.push_back({column});
    return keys;
  }
  return {};
}

// The keys that each join gives at once: as the plan has them, or else as the text suggests.
std::vector<std::vector<Key>> join_keys(const std::vector<Key>& joins, const Access& access,
                                        const Table& table, const Catalog& catalog) {
  std::vector<std::vector<Key>> sets;
  for (std::vector<Key> keys : access.joins) {
    std::erase_if(keys, [&](const Key& key) { return !can_be_key(key, table); });
    if (!keys.empty()) sets.push_back(std::move(keys));
  }
  for (const Key& join : joins) {
    if (std::ranges::any_of(sets, [&](const auto& keys) { return has_key(keys, join); })) continue;
    add_all(sets.emplace_back(1, join), joined_with(join, joins, access, catalog));
  }
  return sets;
}

Lookup base_of(const Access& access, const Table& table) {
  return {.equal = keys_compared(Comparison::equal, access, table),
          .states = states_of(access, table)};
}

bool is_subset(const std::vector<std::string>& some, const std::vector<std::string>& all) {
  return !some.empty() &&
         std::ranges::all_of(some, [&](const std::string& one) { return contains(all, one); });
}

bool implies(const Filter& given, const Filter& wanted) {
  if (given.column != wanted.column || given.expression != wanted.expression) return false;
  const bool lists =
      given.comparison == Comparison::equal || given.comparison == Comparison::any_of;
  const auto is_excluded = [&](const std::string& one) { return contains(wanted.constants, one); };
  switch (wanted.comparison) {
    case Comparison::equal:
    case Comparison::any_of:
      return lists && is_subset(given.constants, wanted.constants);
    case Comparison::not_equal:
      if (lists) return is_state(given) && std::ranges::none_of(given.constants, is_excluded);
      return given.comparison == wanted.comparison && is_subset(wanted.constants, given.constants);
    case Comparison::is_not_null:
      return given.comparison != Comparison::is_null && given.comparison != Comparison::other;
    default:
      return given.comparison == wanted.comparison;
  }
}

}  // namespace

Key key_of(const Filter& filter) {
  if (filter.expression.empty() || is_test(filter)) return {.column = filter.column};
  return {.expression = filter.expression};
}

bool has_key(const std::vector<Key>& keys, const Key& key) {
  return std::ranges::any_of(keys, [&](const Key& other) {
    return other.column == key.column && other.expression == key.expression;
  });
}

bool is_single_state(const Filter& state) {
  return state.comparison == Comparison::equal && !is_test(state);
}

bool is_test(const Filter& filter) {
  return !filter.expression.empty() && filter.constants == std::vector<std::string>{"true"};
}

bool is_search(const Filter& filter) {
  return filter.comparison == Comparison::contains || filter.comparison == Comparison::overlaps ||
         filter.comparison == Comparison::substring;
}

bool has_call(const std::string& expression) {
  const std::vector<Token> tokens = scan(expression, Dialect::postgres);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool is_called =
        tokens[at].is("(") && !tokens[at].spaced && token_at(tokens, at - 1).is_name();
    if (is_called || tokens[at].is(":")) return true;
  }
  return false;
}

Lookup without_tests(Lookup lookup) {
  std::erase_if(lookup.states, is_test);
  return lookup;
}

bool is_pinned(const Access& access, const Table& table, const Catalog& catalog) {
  std::vector<Key> pinned = fixed_keys(base_of(access, table));
  add_all(pinned, keys_compared(Comparison::any_of, access, table));
  return is_unique(pinned, access, catalog);
}

std::vector<Lookup> lookups_of(const Access& access, const Table& table, const Catalog& catalog) {
  constexpr std::size_t kMostBounded = 3;
  if (is_pinned(access, table, catalog)) return {};
  const Lookup base = base_of(access, table);
  std::vector<Key> bounded = keys_compared(Comparison::any_of, access, table);
  add_all(bounded, keys_compared(Comparison::prefix, access, table,
                                 traits_of(catalog.dialect).pattern_indexes ? prefix_key : key_of));
  add_all(bounded, keys_compared(Comparison::range, access, table));

  std::vector<Lookup> lookups;
  const std::vector<Key> order = useful_order(access, table, base);
  const auto add_sorted = [&](const Lookup& lookup) {
    std::vector<Key> tail = order;
    std::erase_if(tail, [&](const Key& key) { return has_key(lookup.equal, key); });
    if (tail.empty()) return;
    lookups.push_back(with_tail(lookup, tail, bounded));
    lookups.back().sorted = true;
  };
  if (access.limited) add_sorted(base);
  for (const Key& key : bounded | std::views::take(kMostBounded)) {
    if (!access.limited || order.empty() || !has_key({key}, order.front()))
      lookups.push_back(with_tail(base, {key}, bounded));
  }
  if (lookups.empty() && !(base.equal.empty() && base.states.empty())) lookups.push_back(base);
  if (!access.limited) add_sorted(base);

  const std::vector<Key> joins = keys_compared(Comparison::join, access, table);
  for (const std::vector<Key>& keys : join_keys(joins, access, table, catalog)) {
    Lookup lookup{.equal = keys, .states = base.states, .from_join = true};
    add_all(lookup.equal, base.equal);
    if (lookup.equal.size() == base.equal.size() || is_unique(fixed_keys(lookup), access, catalog))
      continue;
    std::vector<Key> others = joins;
    add_all(others, bounded);
    lookups.push_back(with_tail(lookup, {}, others));
    add_sorted(lookup);
  }
  return lookups;
}

bool implies(const Access& access, const std::vector<Filter>& predicate) {
  return std::ranges::all_of(predicate, [&](const Filter& wanted) {
    return std::ranges::any_of(access.filters,
                               [&](const Filter& given) { return implies(given, wanted); });
  });
}

bool serves(const CreateIndex& index, const Lookup& lookup, const Access& access) {
  if (!implies(access, index.predicate)) return false;
  std::vector<Key> must_lead = lookup.equal;
  std::vector<Key> may_lead = fixed_keys(lookup);
  for (const Filter& state : lookup.states) {
    if (!lookup.sorted) may_lead.push_back(key_of(state));
    if (implies({.filters = index.predicate}, {state})) continue;
    if (!has_key(index.keys, key_of(state))) return false;
    if (lookup.sorted && is_single_state(state)) must_lead.push_back(key_of(state));
  }
  const auto rest_from =
      std::ranges::find_if(index.keys, [&](const Key& key) { return !has_key(may_lead, key); });
  const std::vector<Key> leading(index.keys.begin(), rest_from);
  const std::vector<Key> rest(rest_from, index.keys.end());
  if (!std::ranges::all_of(must_lead, [&](const Key& key) { return has_key(leading, key); })) {
    return false;
  }
  if (lookup.sorted) return is_prefix(lookup.tail, rest);
  if (lookup.tail.empty()) return !leading.empty() || !index.predicate.empty();
  const Key& bounded = lookup.tail.front();
  return has_key(leading, bounded) || (!rest.empty() && has_key({rest.front()}, bounded));
}

std::vector<std::string> columns_missing(const CreateIndex& index, const Access& access) {
  std::vector<std::string> missing;
  for (const std::string& column : access.columns_read) {
    const bool is_stored =
        has_key(index.keys, {.column = column}) || contains(index.included, column);
    const bool is_implied = std::ranges::count(index.predicate, column, &Filter::column) > 0 &&
                            !contains(access.grouped_by, column);
    if (!is_stored && !is_implied) missing.push_back(column);
  }
  return missing;
}

}  // namespace headroom::advisors::indexes
