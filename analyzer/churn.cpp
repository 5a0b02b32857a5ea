#include "analyzer/churn.h"

#include <algorithm>

#include "sql/shapes/shape.h"

namespace headroom::analyzer {
namespace {

// A counter that went down was reset, as by a crash.
double rise(double from, double to) { return to >= from ? to - from : to; }

void compare(const Table& earlier, Table& table) {
  table.before = earlier.after;
  table.analyzed = earlier.analyzed;
  table.rows_changed_since_analyze = earlier.rows_changed_since_analyze;
  using A = TableActivity;
  for (const auto counter :
       {&A::whole_scans, &A::rows_scanned, &A::index_scans, &A::inserts, &A::updates,
        &A::heap_only_updates, &A::deletes, &A::vacuums, &A::buffers}) {
    table.activity.*counter = rise(earlier.activity.*counter, table.activity.*counter);
  }
  for (Column& column : table.columns) {
    const Column* old = find_column(earlier, column.name);
    if (old && column.last_key)
      column.keys_used = std::max(0.0, *column.last_key - old->last_key.value_or(0));
  }
}

}  // namespace

Catalog catalog_between(const Catalog& before, Catalog after) {
  for (Table& table : after.tables) {
    if (const Table* earlier = before.find_table(table.name)) compare(*earlier, table);
  }
  for (Index& index : after.indexes) {
    shapes::parse_definition(index, after);
    const auto earlier = std::ranges::find(before.indexes, index.name, &Index::name);
    if (earlier == before.indexes.end()) continue;
    index.before = earlier->after;
    for (const auto counter : {&Index::scans, &Index::entries_read, &Index::pages_split,
                               &Index::entries_inserted, &Index::entries_updated}) {
      index.*counter = rise((*earlier).*counter, index.*counter);
    }
  }
  return after;
}

}  // namespace headroom::analyzer
