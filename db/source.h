#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "db/live.h"
#include "model/capture/shape.h"

// What `capture` reads of a store that is not ours. Names of relations are SQL, with their schema.
namespace headroom::db {

struct SourceColumn {
  std::string name;
  std::string type;  // as ColumnShape::type
  capture::ColumnShape::Kind kind = capture::ColumnShape::Kind::other;
  int longest = 0;
  bool generated = false;
  bool has_fresh_default = false;  // a function or a sequence gives each row its own
  bool is_indexed = false;
  bool is_checked = false;  // by a constraint or an index's predicate
  bool partitions = false;
  // The planner's beliefs. Without `distinct` it has none.
  std::optional<double> distinct;
  double null_share = 0;
  std::map<std::string, double> common;
};

struct SourceTable {
  struct Leaf {
    std::string name;
    double pages = 0;
  };

  std::string name;
  Relation relation;
  std::vector<Leaf> leaves;  // itself, unless it has partitions
  std::vector<SourceColumn> columns;
  double rows = 0;  // by the server's statistics
  double bytes = 0;
  bool has_large_values = false;  // that are stored apart from their rows
  double dead_rows = 0;
  double changed_since_analyze = 0;
  bool analyzed = false;
  bool vacuumed = false;
  std::string unreadable;                             // why, with the way out
  std::vector<std::vector<std::string>> unique_keys;  // plain columns, over all rows
  std::vector<capture::Link> foreign_keys;
  std::map<std::string, double> index_pages;

  // Null where there is none.
  const SourceColumn* find(const std::string& column) const {
    for (const SourceColumn& one : columns) {
      if (one.name == column) return &one;
    }
    return nullptr;
  }
};

struct SchemaPart {
  // `values`: its strings may be values of rows, as in a default, a partition's bound or an index.
  enum class Holds { code, values };

  std::string sql;
  std::string name;
  Holds holds = Holds::code;
  bool after_rows = false;
};

struct SourceFacts {
  std::string database;
  std::string version;
  std::string locale;
  std::string search_path;
  double now = 0;  // seconds since 1970
  double cache_bytes = 0;
  std::optional<double> log_threshold_ms;
  std::map<std::string, std::string> settings;
  std::map<std::string, double> sequences;
  std::set<std::string> other_relations;  // sequences and materialized views, without their schema
};

struct PageRange {
  std::uint32_t from = 0;
  std::uint32_t to = 0;  // past the end
};

// A session's running or last statement.
struct SeenStatement {
  std::string session;
  std::string sql;
  double started = 0;  // seconds since 1970
  bool is_busy = false;
  bool cut_off = false;
  bool waits_for_lock = false;
  bool has_failed = false;  // and its transaction is still open
};

// It keeps the promises of a LiveStore, with one connection more, but it reads rows. Throws
// MeasureError.
class Source {
 public:
  virtual ~Source() = default;

  virtual LiveStore& live() = 0;
  virtual SourceFacts facts() = 0;
  virtual std::vector<SourceTable> tables() = 0;
  virtual std::vector<SchemaPart> schema() = 0;
  virtual std::vector<SeenStatement> running() = 0;

  // For each row in the order of the heap: its page, then a value and a stored size for each column
  // that is not generated. A time is in seconds from now, and an interval in seconds. A value that
  // is wide, or of no kind that is compared, is empty though its size is not. Empty, with the cause
  // in `why_not`, where the server refuses.
  virtual std::optional<std::vector<Row>> read_rows(const SourceTable& table,
                                                    const std::string& leaf,
                                                    const std::vector<PageRange>& ranges,
                                                    std::string& why_not) = 0;
  // The lines of a plain EXPLAIN of one SELECT. Empty where the server refuses.
  virtual std::vector<std::string> plan_of(const std::string& sql,
                                           const std::string& search_path) = 0;
};

}  // namespace headroom::db
