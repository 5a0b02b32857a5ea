#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/dialect.h"
#include "model/relation.h"
#include "model/shape.h"

// The store's tables and indexes, and what a run did to them. Partitions are added up under their
// root table, and their indexes under the root's index where there is one.
namespace headroom {

struct Column {
  std::string name;
  std::string type;  // as the engine writes it: "integer", "text", "jsonb"
  bool nullable = true;
  bool sortable = true;  // a b-tree can hold it
  bool closed = false;   // the schema lists all its values: a boolean, an enum or a CHECK
  // From the planner's statistics: empty where the table was never analysed.
  std::optional<double> distinct_values;
  std::optional<double> null_share;
  std::optional<double> average_bytes;
  // For an integer that a sequence feeds: its last value, and the most that column and sequence
  // both allow.
  std::optional<double> last_key;
  std::optional<double> largest_key;
  double keys_used = 0;  // during the run
  // These three serve the planner's advice, and are not stored.
  double correlation = 0;                     // of its values with the rows' places, from -1 to 1
  int statistics_target = -1;                 // the server's default
  std::optional<std::string> distinct_given;  // an n_distinct that overrides what ANALYZE finds
};

// The settings in force for a table: its own where it has them, or else the server's.
struct Autovacuum {
  bool enabled = true;
  double vacuum_threshold = 0;
  double vacuum_scale_factor = 0;
  double analyze_threshold = 0;
  double analyze_scale_factor = 0;
};

struct TableSize {
  double bytes = 0;  // without indexes
  double rows = 0;
  double dead_rows = 0;
  // The share of the table's pages that holds no row, dead or alive.
  std::optional<double> free_share;
};

// Counts for the measured part of a run.
struct TableActivity {
  double whole_scans = 0;
  double rows_scanned = 0;  // by whole scans
  double index_scans = 0;
  double inserts = 0;
  double updates = 0;
  double heap_only_updates = 0;
  double deletes = 0;
  double vacuums = 0;
  double buffers = 0;  // of the table and its indexes; on a live store only
};

// Names and values, in the order in which they were set.
using StorageOptions = std::vector<std::pair<std::string, std::string>>;

struct Table {
  Relation name;
  std::vector<Column> columns;
  std::vector<Relation> partitions;  // the leaves; empty for a plain table
  bool subpartitioned = false;       // some partition has partitions of its own
  int fill_factor = 100;
  Autovacuum autovacuum;
  StorageOptions options;                         // of the table itself, or its largest partition
  std::vector<StorageOptions> partition_options;  // of each of `partitions`
  bool analyzed = true;                           // the planner has statistics
  // When the run began. Empty where the server's counters do not reach back that far.
  std::optional<double> rows_changed_since_analyze;
  TableSize before;
  TableSize after;
  TableActivity activity;
  std::optional<TableActivity> all_time;  // on a live store: since its counters began
};

struct IndexSize {
  double bytes = 0;
  // How full the leaf pages are, from 0 to 1. Empty for an index that is empty or not a b-tree.
  std::optional<double> density;
  double empty_pages_share = 0;         // deleted or half-dead pages, of all pages
  std::optional<double> fragmentation;  // the share of leaf pages that are out of order
};

// What it takes to build an index again as it was, on its table or on one partition.
struct IndexPart {
  Relation table;
  std::string name;
  std::string body;                   // what follows the table's name, with the tablespace
  std::vector<std::string> settings;  // statements, such as the one for its comment
};

struct Index {
  Relation name;
  Relation table;
  std::string method = "btree";
  std::vector<Key> keys;
  std::vector<std::string> included;
  std::string predicate;        // SQL; empty unless the index is partial
  std::vector<Filter> filters;  // the predicate, parsed
  // Every column that keys, expressions, INCLUDE or predicate mention: changing one of them rules
  // out a heap-only update.
  std::vector<std::string> columns;
  bool plain_keys = true;  // default operator classes and collations
  bool unique = false;
  bool required = false;  // backs a constraint or a replica identity: never to be dropped
  bool valid = true;
  std::string definition;  // the statement that creates it
  IndexSize before;
  IndexSize after;
  double scans = 0;  // during the measured part of the run
  double entries_read = 0;
  bool clustered = false;  // its leaves are the table's rows
  // Where the engine keeps these for each index. The counts cover the same time as `scans`.
  std::optional<int> fill_factor;
  double pages_split = 0;  // leaf pages added, whether by a split or at the end
  double entries_inserted = 0;
  double entries_updated = 0;
  std::optional<double> all_time_scans;  // on a live store: since its counters began
  // These two serve the undo of a drop, and are not stored.
  std::vector<IndexPart> parts;  // its own first
  int position = 0;              // among its table's, where a dump keeps their order
};

struct ForeignKey {
  std::string name;
  Relation table;
  std::vector<std::string> columns;
  Relation parent;
  std::vector<std::string> parent_columns;
  std::string on_delete;  // "no action", "restrict", "cascade", "set null", "set default"
};

// A view or a function: it can hide tables and statements from the text that the client sent.
struct Definition {
  Relation name;
  std::string sql;  // a view's SELECT; a function's whole CREATE statement
};

struct Trigger {
  std::string name;
  Relation table;
  Relation function;
};

struct Catalog {
  std::vector<Table> tables;
  std::vector<Index> indexes;
  std::vector<ForeignKey> foreign_keys;
  // These three serve the analyzer and are not stored: function bodies can hold secrets.
  std::vector<std::string> search_path;
  std::vector<Definition> views;
  std::vector<Definition> functions;
  Dialect dialect{};  // of the definitions; not stored either
  // Nor are these.
  std::vector<Trigger> triggers;
  std::vector<Relation> loose_tables;  // whose keys may not hold for every row that a query sees
  // Those that an index may need and the server has, with the schema of each that is installed.
  std::map<std::string, std::string> extensions;
  std::map<std::string, std::string> settings;  // that the database itself overrides

  // Null where there is no such table. A partition's name finds its root.
  const Table* find_table(const Relation& name) const;
  std::vector<const Index*> indexes_on(const Relation& table) const;
};

// Null where the table has no such column.
const Column* find_column(const Table& table, const std::string& name);

}  // namespace headroom
