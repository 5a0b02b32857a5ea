#pragma once

#include <string>
#include <vector>

#include "trials/gate/table_use.h"

// Whether a migration blocks, from counts alone.
namespace headroom::gate {

// A step that does work which grows with a table, while its transaction keeps the load waiting.
struct Block {
  std::size_t step = 0;
  std::size_t locked_at = 0;  // the step that took the lock
  Relation locked;
  std::string lock;  // "SHARE on tasks, which stops the load's writes"
  Relation grows_with;
  std::string work;  // "builds an index on tasks"
};

struct Blocking {
  std::vector<Block> blocks;
  std::vector<std::string> remarks;  // what came close
  // For each step: its transaction holds something that the load needs, if only briefly.
  std::vector<bool> holds_up_load;
};

Blocking find_blocks(std::vector<MigrationStep> steps, const TableUses& uses,
                     const Catalog& catalog, const GateLimits& limits);

}  // namespace headroom::gate
