#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "model/plan.h"

namespace headroom::mariadb {

using TableCalled = std::function<std::optional<Relation>(const std::string& alias)>;

// Adds the steps of MySQL's EXPLAIN ANALYZE to `root`. A step's work is the rows that it read.
void add_tree_steps(std::string_view tree, const TableCalled& table_called, PlanNode& root);

}  // namespace headroom::mariadb
