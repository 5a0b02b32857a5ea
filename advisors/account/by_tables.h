#pragma once

#include <map>
#include <set>

#include "model/run.h"
#include "sql/tokens.h"

// What the tables' sizes and counters add to a statement's own counts.
namespace headroom::advisors {

// Shares the rows that the server read of each table out among its statements, by their time.
class RowsRead {
 public:
  explicit RowsRead(const Run& run);

  // For one call. A statement that is quick beside the table's others gets none, so this errs on
  // the low side.
  double by(const Statement& statement) const;

 private:
  struct Use {
    double rows = 0;
    double own_ms = 0;
    double nested_ms = 0;   // may be a part of `own_ms`
    double squared_ms = 0;  // each call's time, weighted by itself
  };

  std::set<const Table*> tables_of(const Statement& statement) const;

  const Run& run_;
  std::map<const Table*, Use> uses_;
};

// For one call, where no other statement writes to its tables; otherwise 0.
double rows_written_by(const Statement& statement, const Run& run);

// Each call returns or changes a large part of its tables.
bool takes_much_of_a_table(const Statement& statement, const Run& run);

// It updates many rows in each call, and the same ones again and again, with nothing to show that
// they need it. The server counts each of them as changed.
bool may_rewrite_in_vain(const Statement& statement, Tokens tokens, const Run& run);

// The table from which the statements `inside` delete many rows for each of the caller's calls, and
// into which they insert about as many. Null where there is none.
const Table* table_replaced(const Statement& caller, const std::vector<const Statement*>& inside,
                            const Run& run);

}  // namespace headroom::advisors
