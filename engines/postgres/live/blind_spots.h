#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/run.h"

namespace headroom::postgres {

// What we could not see of a live store, and the rules that needed it.
class BlindSpots {
 public:
  enum class Sight {
    everything,  // the catalog
    statements,
    nested_statements,
    sessions,
    writes,
    column_statistics,
    sequences,
    index_definitions,
    index_pages,
    table_pages,
    connection_counts,
  };

  // Replaces an earlier reason. An empty one says that we see it after all.
  void set(Sight sight, std::string reason);
  bool has(Sight sight) const { return reasons_.contains(sight); }
  std::vector<NotChecked> all() const;

 private:
  std::map<Sight, std::string> reasons_;
};

}  // namespace headroom::postgres
