#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/run.h"

// Where an executed plan throws work away.
namespace headroom::advisors::indexes {

// What a plan did to one table for one access, over all its loops and partitions.
struct Reading {
  const Table* table = nullptr;
  const Access* access = nullptr;
  double buffers = 0;
  double loops = 0;
  double rows_kept = 0;
  double rows_removed = 0;
  double rows_used = 0;   // of those kept, how many reach a result, a sum or a write
  double query_work = 0;  // of the query or subquery that it feeds
  bool whole = false;     // it scanned the table itself
  std::vector<std::string> indexes;

  double rows_met() const { return rows_kept + rows_removed; }
  // Its own conditions reject so many rows that an index on them could pay.
  bool filters_out() const;
  // A join, a sort with a limit or a DISTINCT further up rejects most of them.
  bool is_dropped_later() const;
};

// Empty where the statement has no plan that is typical of its calls.
std::optional<std::vector<Reading>> readings_of(const Statement& statement, const Catalog& catalog);

}  // namespace headroom::advisors::indexes
