#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// What makes a store slow, without its rows. It is stored: docs/capture.md lists what it can hold.
namespace headroom::capture {

// A line through points, in ascending order of the first figure, which goes from 0 to 1.
using Knots = std::vector<std::pair<double, double>>;
// 0 where there are none.
double value_at(const Knots& knots, double share);

// A cell is one of its column's common values, NULL, or this for any other.
using Cell = std::optional<std::string>;
constexpr const char* kOtherValue = "*";

// How the values of some rows lie. A time is in seconds from the capture. Text, a UUID and a unique
// integer are shares of the way through the column's distinct values. The first column of a Link
// has shares of the way through the parent's rows.
struct Spread {
  Knots quantiles;
  double order = 0;  // rank correlation with the rows' places, from -1 to 1
};

struct ColumnShape {
  // A label is a boolean or an enum's.
  enum class Kind { label, integer, real, time, interval, text, uuid, json, bytes, array, other };

  std::string name;
  std::string type;  // without modifiers, and of the base type where it is a domain
  Kind kind = Kind::other;
  double null_share = 0;
  std::vector<std::pair<std::string, double>> common;  // with their shares of all rows

  // The rest is of the other values.
  double distinct = 0;
  Spread spread;
  double run = 1;  // neighbouring rows that share one, on average
  bool unique = false;
  double first = 1;  // of a unique integer
  double step = 1;
  double per_second = 0;  // of an integer that counts from 1970; then it is spread as a time
  Knots widths;           // as stored, in bytes
  std::string example;    // of JSON: a document with every private part blanked
  int longest = 0;        // the limit of the type's length; 0 for none

  bool has_others() const { return distinct > 0; }
};

// The rows that agree in the table's joint columns.
struct Group {
  std::vector<Cell> cells;
  double rows = 0;
  Knots places;                           // quantiles of their shares of the way through the heap
  std::map<std::string, Spread> spreads;  // by column, in place of the column's own
  double late_share = 0;                  // the last of them, which ANALYZE has not seen
  bool is_history = false;                // in a state that the load leaves rows in for good
};

// A foreign key, or a join that the statements use as one.
struct Link {
  std::vector<std::string> columns;  // the one with most distinct values first
  std::string parent;
  std::vector<std::string> parent_columns;
};

// Names of tables, indexes and sequences are SQL, with their schema.
struct TableShape {
  std::string name;
  double rows = 0;
  double pages = 0;
  double bytes = 0;  // with its indexes and large values
  double dead_rows = 0;
  Knots pages_by_rows;  // both as shares
  bool analyzed = true;
  bool vacuumed = true;
  bool has_unseen_large_values = false;  // perhaps, in pages that were not read
  bool grows = false;                    // the load adds rows to it
  std::string unreadable;                // why, with the way out; then there are no groups
  std::vector<ColumnShape> columns;
  std::vector<std::string> joint;
  std::vector<Group> groups;
  std::vector<Link> links;
  std::vector<std::vector<std::string>> unique_keys;
  std::map<std::string, double> index_pages;  // that are in use

  // Null where there is none.
  const ColumnShape* find(const std::string& column) const;
};

// What the planner means to do with one call.
struct PlanOutline {
  std::vector<std::string> scans;  // "Seq Scan on job", sorted
  double cost = 0;
};

// One class of statements in production.
struct CapturedStatement {
  std::string sql;  // without literals
  double calls = 0;
  double total_ms = 0;  // of those calls; 0 where nothing timed them
  std::optional<double> longest_ms;
  // For each call, from the server's counters.
  std::optional<double> rows;
  std::optional<double> buffers;
  std::optional<PlanOutline> plan;
  std::string left_out;  // why no script can stand for it; follows "It"
};

struct StoreShape {
  std::string captured_at;  // ISO 8601
  std::string version;
  std::string locale;
  std::string search_path;
  std::map<std::string, std::string> settings;  // of the planner and autovacuum
  double cache_bytes = 0;
  std::vector<TableShape> tables;
  std::map<std::string, double> sequences;  // last values of those that feed no column
  std::vector<std::string> masked_indexes;  // whose definitions hold a token
  std::vector<std::string> used_indexes;    // that anything has searched since the counters began
  std::vector<CapturedStatement> statements;
  std::vector<std::string> doubts;  // about what a stand-in can show, a sentence each

  const TableShape* find(const std::string& table) const;
  double bytes() const;
};

// Goes up only when a capture's files change their meaning.
constexpr int kFormat = 1;

std::string to_json(const StoreShape& shape);
// Throws InputError, to which the caller adds the file's name.
StoreShape shape_from_json(std::string_view text);

// From the lines of a plain EXPLAIN. Empty where they are not those.
std::optional<PlanOutline> outline_of(const std::vector<std::string>& plan);

}  // namespace headroom::capture
