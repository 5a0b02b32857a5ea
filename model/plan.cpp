#include "model/plan.h"

#include <algorithm>
#include <iterator>

namespace headroom {

double PlanNode::all_rows_met() const {
  double met = rows_met();
  for (const PlanNode& child : children) met += child.all_rows_met();
  return met;
}

double PlanNode::work() const { return buffers + all_rows_met() / kRowsInABuffer; }

std::vector<const PlanNode*> steps_of(const PlanNode& plan) {
  std::vector<const PlanNode*> steps;
  for (std::vector<const PlanNode*> left{&plan}; !left.empty();) {
    const PlanNode* step = steps.emplace_back(left.back());
    left.pop_back();
    std::transform(step->children.rbegin(), step->children.rend(), std::back_inserter(left),
                   [](const PlanNode& child) { return &child; });
  }
  return steps;
}

}  // namespace headroom
