#pragma once

#include <vector>

#include "loadgen/replay/store_tables.h"
#include "model/commands/recording.h"

namespace headroom::loadgen {

// The rows that a log inserts, as far as its statements tell their keys.
struct LoggedRows {
  // A committed row that was not there before, so the store has it only if it has its transaction.
  struct Row {
    std::size_t transaction = 0;
    const StoreTable* table = nullptr;
    StoreTables::Key key;
  };

  // A serial key that the server gave, as a child row quotes it.
  struct Quote {
    std::size_t transaction = 0;
    const StoreTable* parent = nullptr;
    std::int64_t key = 0;
    Recording::Statement* insert = nullptr;  // that was given it; null where we cannot tell
  };

  std::vector<Row> rows;  // by the end of their transactions
  std::vector<Quote> quotes;
};

// The result points into both arguments.
LoggedRows rows_in(Recording& recording, StoreTables& tables);

}  // namespace headroom::loadgen
