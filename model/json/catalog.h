#pragma once

#include <array>

#include "model/catalog.h"
#include "model/json/names.h"
#include "model/plan.h"

// The stored fields of shapes, plans and the catalog.
namespace headroom::json {

inline auto names(Tag<Comparison>) {
  using enum Comparison;
  return std::to_array<Named<Comparison>>({{equal, "equal"},
                                           {any_of, "any_of"},
                                           {not_equal, "not_equal"},
                                           {range, "range"},
                                           {prefix, "prefix"},
                                           {is_null, "is_null"},
                                           {is_not_null, "is_not_null"},
                                           {join, "join"},
                                           {contains, "contains"},
                                           {overlaps, "overlaps"},
                                           {substring, "substring"},
                                           {other, "other"}});
}

inline auto names(Tag<Write>) {
  using enum Write;
  return std::to_array<Named<Write>>(
      {{none, "none"}, {insert, "insert"}, {update, "update"}, {remove, "remove"}});
}

void fields(auto& io, Is<Relation> auto& it) { HEADROOM_FIELDS(schema, name); }

void fields(auto& io, Is<Filter> auto& it) {
  HEADROOM_FIELDS(column, comparison, constants, expression);
}

void fields(auto& io, Is<Key> auto& it) {
  HEADROOM_FIELDS(column, descending, nulls_first, expression);
}

void fields(auto& io, Is<Access> auto& it) {
  HEADROOM_FIELDS(table, filters, order, limited, grouped_by, columns_read, locks_rows, write,
                  columns_written);
}

void fields(auto& io, Is<Shape> auto& it) { HEADROOM_FIELDS(accesses, functions); }

void fields(auto& io, Is<PlanNode> auto& it) {
  HEADROOM_FIELDS(operation, table, index, details, estimated_rows, rows, rows_removed, loops,
                  buffers, children, rows_locked);
  io.optional_field("ms", it.ms);
  io.optional_field("planning_ms", it.planning_ms);
  HEADROOM_FIELDS(adds_up);
}

void fields(auto& io, Is<Column> auto& it) {
  HEADROOM_FIELDS(name, type, nullable, sortable, closed, distinct_values, null_share,
                  average_bytes, last_key, largest_key, keys_used);
}

void fields(auto& io, Is<Autovacuum> auto& it) {
  HEADROOM_FIELDS(enabled, vacuum_threshold, vacuum_scale_factor, analyze_threshold,
                  analyze_scale_factor);
}

void fields(auto& io, Is<TableSize> auto& it) {
  HEADROOM_FIELDS(bytes, rows, dead_rows, free_share);
}

void fields(auto& io, Is<TableActivity> auto& it) {
  HEADROOM_FIELDS(whole_scans, rows_scanned, index_scans, inserts, updates, heap_only_updates,
                  deletes, vacuums, buffers);
}

void fields(auto& io, Is<Table> auto& it) {
  io.field("name", it.name.name);
  io.field("schema", it.name.schema);
  HEADROOM_FIELDS(columns, partitions, subpartitioned, fill_factor, autovacuum, options,
                  partition_options, analyzed, rows_changed_since_analyze, before, after, activity);
  io.optional_field("all_time", it.all_time);
}

void fields(auto& io, Is<IndexSize> auto& it) {
  HEADROOM_FIELDS(bytes, density, empty_pages_share, fragmentation);
}

void fields(auto& io, Is<Index> auto& it) {
  io.field("name", it.name.name);
  io.field("schema", it.name.schema);
  io.field("table", it.table.name);
  io.field("table_schema", it.table.schema);
  io.derived("bytes", it.after.bytes);
  io.derived("density", it.after.density);
  HEADROOM_FIELDS(method, keys, included, predicate, filters, columns, plain_keys, unique, required,
                  valid, definition, before, after, scans, entries_read, clustered, fill_factor,
                  pages_split, entries_inserted, entries_updated);
  io.optional_field("all_time_scans", it.all_time_scans);
}

void fields(auto& io, Is<ForeignKey> auto& it) {
  HEADROOM_FIELDS(name, table, columns, parent, parent_columns, on_delete);
}

void fields(auto& io, Is<Catalog> auto& it) { HEADROOM_FIELDS(tables, indexes, foreign_keys); }

}  // namespace headroom::json
