#pragma once

#include <array>

#include "model/catalog.h"
#include "model/json_names.h"
#include "model/shape.h"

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
                                           {other, "other"}});
}

inline auto names(Tag<Write>) {
  using enum Write;
  return std::to_array<Named<Write>>(
      {{none, "none"}, {insert, "insert"}, {update, "update"}, {remove, "remove"}});
}

void fields(auto& io, Is<Relation> auto& it) {
  io.field("schema", it.schema);
  io.field("name", it.name);
}

void fields(auto& io, Is<Filter> auto& it) {
  io.field("column", it.column);
  io.field("comparison", it.comparison);
  io.field("constants", it.constants);
  io.field("expression", it.expression);
}

void fields(auto& io, Is<Key> auto& it) {
  io.field("column", it.column);
  io.field("descending", it.descending);
  io.field("nulls_first", it.nulls_first);
  io.field("expression", it.expression);
}

void fields(auto& io, Is<Access> auto& it) {
  io.field("table", it.table);
  io.field("filters", it.filters);
  io.field("order", it.order);
  io.field("limited", it.limited);
  io.field("grouped_by", it.grouped_by);
  io.field("columns_read", it.columns_read);
  io.field("locks_rows", it.locks_rows);
  io.field("write", it.write);
  io.field("columns_written", it.columns_written);
}

void fields(auto& io, Is<Shape> auto& it) {
  io.field("accesses", it.accesses);
  io.field("functions", it.functions);
}

void fields(auto& io, Is<PlanNode> auto& it) {
  io.field("operation", it.operation);
  io.field("table", it.table);
  io.field("index", it.index);
  io.field("details", it.details);
  io.field("estimated_rows", it.estimated_rows);
  io.field("rows", it.rows);
  io.field("rows_removed", it.rows_removed);
  io.field("loops", it.loops);
  io.field("buffers", it.buffers);
  io.field("children", it.children);
  io.field("rows_locked", it.rows_locked);
  io.optional_field("ms", it.ms);
  io.optional_field("planning_ms", it.planning_ms);
  io.field("adds_up", it.adds_up);
}

void fields(auto& io, Is<Column> auto& it) {
  io.field("name", it.name);
  io.field("type", it.type);
  io.field("nullable", it.nullable);
  io.field("sortable", it.sortable);
  io.field("closed", it.closed);
  io.field("distinct_values", it.distinct_values);
  io.field("null_share", it.null_share);
  io.field("average_bytes", it.average_bytes);
  io.field("last_key", it.last_key);
  io.field("largest_key", it.largest_key);
  io.field("keys_used", it.keys_used);
}

void fields(auto& io, Is<Autovacuum> auto& it) {
  io.field("enabled", it.enabled);
  io.field("vacuum_threshold", it.vacuum_threshold);
  io.field("vacuum_scale_factor", it.vacuum_scale_factor);
  io.field("analyze_threshold", it.analyze_threshold);
  io.field("analyze_scale_factor", it.analyze_scale_factor);
}

void fields(auto& io, Is<TableSize> auto& it) {
  io.field("bytes", it.bytes);
  io.field("rows", it.rows);
  io.field("dead_rows", it.dead_rows);
  io.field("free_share", it.free_share);
}

void fields(auto& io, Is<TableActivity> auto& it) {
  io.field("whole_scans", it.whole_scans);
  io.field("rows_scanned", it.rows_scanned);
  io.field("index_scans", it.index_scans);
  io.field("inserts", it.inserts);
  io.field("updates", it.updates);
  io.field("heap_only_updates", it.heap_only_updates);
  io.field("deletes", it.deletes);
  io.field("vacuums", it.vacuums);
  io.field("buffers", it.buffers);
}

void fields(auto& io, Is<Table> auto& it) {
  io.field("name", it.name.name);
  io.field("schema", it.name.schema);
  io.field("columns", it.columns);
  io.field("partitions", it.partitions);
  io.field("subpartitioned", it.subpartitioned);
  io.field("fill_factor", it.fill_factor);
  io.field("autovacuum", it.autovacuum);
  io.field("options", it.options);
  io.field("partition_options", it.partition_options);
  io.field("analyzed", it.analyzed);
  io.field("rows_changed_since_analyze", it.rows_changed_since_analyze);
  io.field("before", it.before);
  io.field("after", it.after);
  io.field("activity", it.activity);
  io.optional_field("all_time", it.all_time);
}

void fields(auto& io, Is<IndexSize> auto& it) {
  io.field("bytes", it.bytes);
  io.field("density", it.density);
  io.field("empty_pages_share", it.empty_pages_share);
  io.field("fragmentation", it.fragmentation);
}

void fields(auto& io, Is<Index> auto& it) {
  io.field("name", it.name.name);
  io.field("schema", it.name.schema);
  io.field("table", it.table.name);
  io.field("table_schema", it.table.schema);
  io.derived("bytes", it.after.bytes);
  io.derived("density", it.after.density);
  io.field("method", it.method);
  io.field("keys", it.keys);
  io.field("included", it.included);
  io.field("predicate", it.predicate);
  io.field("filters", it.filters);
  io.field("columns", it.columns);
  io.field("plain_keys", it.plain_keys);
  io.field("unique", it.unique);
  io.field("required", it.required);
  io.field("valid", it.valid);
  io.field("definition", it.definition);
  io.field("before", it.before);
  io.field("after", it.after);
  io.field("scans", it.scans);
  io.field("entries_read", it.entries_read);
  io.field("clustered", it.clustered);
  io.field("fill_factor", it.fill_factor);
  io.field("pages_split", it.pages_split);
  io.field("entries_inserted", it.entries_inserted);
  io.field("entries_updated", it.entries_updated);
  io.optional_field("all_time_scans", it.all_time_scans);
}

void fields(auto& io, Is<ForeignKey> auto& it) {
  io.field("name", it.name);
  io.field("table", it.table);
  io.field("columns", it.columns);
  io.field("parent", it.parent);
  io.field("parent_columns", it.parent_columns);
  io.field("on_delete", it.on_delete);
}

void fields(auto& io, Is<Catalog> auto& it) {
  io.field("tables", it.tables);
  io.field("indexes", it.indexes);
  io.field("foreign_keys", it.foreign_keys);
}

}  // namespace headroom::json
