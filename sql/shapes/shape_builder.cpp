#include "sql/shapes/shape_builder.h"

#include <algorithm>

namespace headroom::shapes {
namespace {

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

Filter* find_filter(Shape& shape, const Origin& origin, Comparison comparison) {
  std::vector<Filter>& filters = shape.accesses[origin.access].filters;
  const auto found = std::ranges::find_if(filters, [&](const Filter& filter) {
    return filter.column == origin.column && filter.comparison == comparison &&
           filter.expression.empty();
  });
  return found == filters.end() ? nullptr : &*found;
}

}  // namespace

Source ShapeBuilder::add_table(const Table& table) {
  const std::size_t position = shape_.accesses.size();
  shape_.accesses.push_back({.table = table.name});
  Source source{.accesses = {position}};
  for (const Column& column : table.columns) {
    source.columns.push_back({column.name, column.type, {{position, column.name}}});
  }
  return source;
}

void ShapeBuilder::add_function(const std::string& name) { add_once(shape_.functions, name); }

void ShapeBuilder::add(const Condition& condition) {
  add_filter(condition.reference.column, condition.filter);
  if (!condition.partner || condition.partner->column.origins.empty()) return;
  for (const Origin& origin : condition.reference.column.origins) {
    joins_.emplace_back(origin, condition.partner->column.origins.front());
  }
}

void ShapeBuilder::add_choice(const std::vector<std::vector<Condition>>& arms) {
  for (const Origin& first : arms.front().front().reference.column.origins) {
    Choice choice;
    for (const std::vector<Condition>& arm : arms) {
      std::vector<Filter>& filters = choice.emplace_back();
      for (const Condition& condition : arm) {
        const Origin own{first.access, condition.filter.column};
        if (std::ranges::count(condition.reference.column.origins, own) == 0) continue;
        filters.push_back(condition.filter);
        // For each row of the other table.
        if (filters.back().comparison == Comparison::join)
          filters.back().comparison = Comparison::equal;
      }
    }
    if (std::ranges::none_of(choice, &std::vector<Filter>::empty))
      add_once(access(first.access).choices, choice);
  }
}

void ShapeBuilder::add_filter(const Output& column, Filter filter) {
  mark_read(column);
  for (const Origin& origin : column.origins) {
    // The text of an expression holds the name that the query used, which a view may have changed.
    if (!filter.expression.empty() && origin.column != column.name) {
      filter = {.comparison = Comparison::other};
    }
    filter.column = origin.column;
    add_once(access(origin.access).filters, filter);
  }
}

void ShapeBuilder::mark_read(const Output& column) {
  for (const Origin& origin : column.origins) {
    add_once(access(origin.access).columns_read, origin.column);
  }
}

void ShapeBuilder::mark_written(const Node& columns, const Scope& scope, Write write) {
  std::vector<Origin> origins;
  for (const Reference& reference : columns_in(columns, scope)) {
    std::ranges::copy(reference.column.origins, std::back_inserter(origins));
  }
  for (const Output& column : expand_star(columns.front(), scope)) {
    std::ranges::copy(column.origins, std::back_inserter(origins));
  }
  for (const Origin& origin : origins) {
    access(origin.access).write = write;
    if (write == Write::update) access(origin.access).columns_written.push_back(origin.column);
  }
  if (!origins.empty() || scope.sources.empty()) return;
  // A limit hides a column's origin, as in WITH next AS (SELECT TOP 1 ...) UPDATE next.
  const Source& first = scope.sources.front();
  if (first.accesses.empty() && first.open) return;
  if (first.accesses.empty() && shape_.accesses.empty()) return;
  Access& target = access(first.accesses.empty() ? 0 : first.accesses.front());
  target.write = write;
  for (const Node& column : columns) {
    if (write == Write::update) target.columns_written.push_back(column["fields"].back().text);
  }
}

void ShapeBuilder::set_order(const std::vector<std::pair<Term, Key>>& keys, bool limited) {
  if (keys.empty()) return;
  for (const Origin& first : keys.front().first.reference.column.origins) {
    Access& sorted = access(first.access);
    sorted.order.clear();
    sorted.limited = limited;
    for (auto [term, key] : keys) {
      const Output& column = term.reference.column;
      const auto origin = std::ranges::find(column.origins, first.access, &Origin::access);
      if (origin == column.origins.end()) break;
      if (!term.expression.empty() && origin->column != column.name) break;
      key.expression = term.expression;
      if (term.expression.empty()) key.column = origin->column;
      sorted.order.push_back(key);
    }
  }
}

void ShapeBuilder::seal(Source& source) {
  for (Output& column : source.columns) {
    mark_read(column);
    column.origins.clear();
  }
  source.accesses.clear();
}

// As for the planner, a = b and b = $1 make a = $1.
Shape ShapeBuilder::finish() && {
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [own, partner] : joins_) {
      Filter* joined = find_filter(shape_, own, Comparison::join);
      if (!joined || !find_filter(shape_, partner, Comparison::equal)) continue;
      if (find_filter(shape_, own, Comparison::equal)) continue;
      joined->comparison = Comparison::equal;
      changed = true;
    }
  }
  return std::move(shape_);
}

}  // namespace headroom::shapes
