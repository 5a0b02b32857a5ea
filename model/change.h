#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/relation.h"
#include "model/rewrite.h"
#include "model/shape.h"

// What an advisor asks for, in terms that no engine owns. The engine renders the SQL, and looks up
// in the catalog what the undo needs.
namespace headroom {

// The engine chooses a free name.
struct CreateIndex {
  Relation table;
  std::vector<Key> keys;
  std::vector<std::string> included;
  std::vector<Filter> predicate;  // equal, any_of or not_equal with constants, or a null test
  std::string method;             // "gin", "gist" or "brin"; empty for a b-tree
  std::string operator_class;     // of every key; empty for the default
  std::string extension;          // that has that class, and is created with the index
  bool operator==(const CreateIndex&) const = default;
};

struct DropIndex {
  Relation index;
  bool operator==(const DropIndex&) const = default;
};

struct RebuildIndex {
  Relation index;
  bool operator==(const RebuildIndex&) const = default;
};

// Packs an index's leaves in place, without blocking. An engine that cannot, rebuilds it.
struct ReorganizeIndex {
  Relation index;
  bool operator==(const ReorganizeIndex&) const = default;
};

// Rebuilds the index with its leaves this full.
struct SetIndexFillFactor {
  Relation index;
  int percent = 100;
  bool operator==(const SetIndexFillFactor&) const = default;
};

// Affects new pages only: follow it with RewriteTable where old rows need the room.
struct SetFillFactor {
  Relation table;
  int percent = 100;
  bool operator==(const SetFillFactor&) const = default;
};

struct RewriteTable {
  Relation table;
  bool operator==(const RewriteTable&) const = default;
};

// Turns autovacuum on for the table, and makes it start after this many rows whatever its size.
struct SetAutovacuum {
  Relation table;
  std::optional<std::int64_t> vacuum_after_rows;
  std::optional<std::int64_t> analyze_after_rows;
  bool operator==(const SetAutovacuum&) const = default;
};

struct Vacuum {
  Relation table;
  bool operator==(const Vacuum&) const = default;
};

struct Analyze {
  Relation table;
  bool operator==(const Analyze&) const = default;
};

// The next three take effect with an Analyze.

// Statistics on columns taken together, or on an expression.
struct CreateStatistics {
  Relation table;
  std::vector<Key> keys;
  bool operator==(const CreateStatistics&) const = default;
};

struct SetStatisticsTarget {
  Relation table;
  std::string column;
  int target = 0;
  bool operator==(const SetStatisticsTarget&) const = default;
};

struct SetDistinctValues {
  Relation table;
  std::string column;
  double values = 0;  // or, below 0, their share of the rows
  bool operator==(const SetDistinctValues&) const = default;
};

// For every new session in the store.
struct SetStoreSetting {
  std::string name;
  std::string value;
  std::string risk;  // why a person must decide on it; empty where it takes nothing away
  bool operator==(const SetStoreSetting&) const = default;
};

// For an engine that keeps the choice in the store's file.
struct SetJournalMode {
  std::string mode;  // "wal"
  std::string previous;
  bool operator==(const SetJournalMode&) const = default;
};

// The steps below are on the client's side. A change that has one never enters apply.sql.

struct ReuseConnections {
  bool operator==(const ReuseConnections&) const = default;
};

struct SetPoolSize {
  int connections = 0;
  bool operator==(const SetPoolSize&) const = default;
};

// For an operation that has a Batch.
struct SetBatchSize {
  std::string operation;
  std::int64_t size = 0;
  bool operator==(const SetBatchSize&) const = default;
};

// Overrides the limit wherever the load sets it. 0 lifts it.
struct SetTimeout {
  enum class Kind { statement, lock, connect };
  Kind kind = Kind::statement;
  double ms = 0;
  bool operator==(const SetTimeout&) const = default;
};

// Ends the transactions that the load holds open in the background. Later steps follow that.
struct EndHeldTransactions {
  bool operator==(const EndHeldTransactions&) const = default;
};

// Has the client's sessions use READ COMMITTED, under which InnoDB locks no gaps.
struct ReadCommitted {
  bool operator==(const ReadCommitted&) const = default;
};

using Step = std::variant<CreateIndex, DropIndex, RebuildIndex, SetFillFactor, RewriteTable,
                          SetAutovacuum, Vacuum, Analyze, ReuseConnections, SetPoolSize,
                          SetBatchSize, SetTimeout, EndHeldTransactions, SetJournalMode,
                          ReorganizeIndex, SetIndexFillFactor, ReadCommitted, CreateStatistics,
                          SetStatisticsTarget, SetDistinctValues, SetStoreSetting, Rewrite>;

// Steps that are applied in order, and tried and undone as one.
using Change = std::vector<Step>;

// A change's steps as SQL. Each statement commits by itself, and ends in a semicolon or in psql's
// \gexec. Either list can be stopped anywhere, and then either can be run from its start.
struct ChangeSql {
  std::vector<std::string> apply;
  std::vector<std::string> undo;
  std::string lock;  // in words: the strongest that it takes, and whom that blocks
  // It keeps readers or writers waiting for a time that grows with the table.
  bool blocks = false;
  // For production: who reads what it drops, and how large is what it blocks.
  std::vector<std::string> risk_queries;
};

inline bool is_client_side(const Step& step) {
  return std::holds_alternative<ReuseConnections>(step) ||
         std::holds_alternative<SetPoolSize>(step) || std::holds_alternative<SetBatchSize>(step) ||
         std::holds_alternative<SetTimeout>(step) ||
         std::holds_alternative<EndHeldTransactions>(step) ||
         std::holds_alternative<ReadCommitted>(step) || std::holds_alternative<Rewrite>(step);
}

// The change's steps of one kind.
template <class Kind>
std::vector<Kind> steps_in(const Change& change) {
  std::vector<Kind> found;
  for (const Step& step : change) {
    if (const auto* one = std::get_if<Kind>(&step)) found.push_back(*one);
  }
  return found;
}

}  // namespace headroom
