#include "model/catalog.h"

#include <algorithm>

namespace headroom {

const Table* Catalog::find_table(const Relation& name) const {
  const auto found = std::ranges::find_if(tables, [&](const Table& table) {
    return table.name == name || std::ranges::count(table.partitions, name) > 0;
  });
  return found == tables.end() ? nullptr : &*found;
}

std::vector<const Index*> Catalog::indexes_on(const Relation& table) const {
  std::vector<const Index*> found;
  for (const Index& index : indexes) {
    if (index.table == table) found.push_back(&index);
  }
  return found;
}

const Column* find_column(const Table& table, const std::string& name) {
  const auto found = std::ranges::find(table.columns, name, &Column::name);
  return found == table.columns.end() ? nullptr : &*found;
}

}  // namespace headroom
