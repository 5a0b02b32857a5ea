#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "trials/gate/table_use.h"

namespace headroom::gate {

// Tells the steps that handle a set number of rows, which a larger table would not raise. A step's
// text only claims a bound; the rows that the server counted must keep within it.
class Batches {
 public:
  Batches(const std::vector<MigrationStep>& steps, const Catalog& catalog,
          const GateLimits& limits);

  bool is_batch(std::size_t step, const TableWork& work, double rows_in_table) const;

 private:
  std::string with_routines(std::size_t step) const;
  bool has_unique_key(const Relation& table, const std::string& column) const;

  const std::vector<MigrationStep>& steps_;
  const Catalog& catalog_;
  double most_rows_;
  std::vector<std::string> classes_;  // of each step
  std::map<std::string, std::set<int>> transactions_by_class_;
};

}  // namespace headroom::gate
