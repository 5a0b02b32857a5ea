#include <algorithm>

#include "trials/gate/aftermath.h"

namespace headroom::gate {
namespace {

constexpr std::size_t kMostRuns = 10;  // for all harms together

void add_indexes(const PlanNode& node, std::vector<std::string>& names) {
  if (!node.index.empty()) names.push_back(node.index);
  for (const PlanNode& child : node.children) add_indexes(child, names);
}

}  // namespace

Culprits::Culprits(const Bench& bench, const std::vector<MigrationStep>& steps, Arms& arms,
                   const Run& before)
    : bench_(bench), steps_(steps), arms_(arms), before_(before) {
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (!steps[at].failure && may_change_store(steps[at].sql)) suspects_.push_back(at);
  }
}

bool Culprits::shows_after(std::size_t step, const Harm& harm) {
  if (!harms_after_.contains(step)) {
    const auto copy = bench_.store.clone();
    bench_.migrate(*copy, bench_.request.migration, {.stop_after = step});
    let_settle(*copy);
    harms_after_[step] = harms_in(before_, arms_.run_on(*copy), bench_.request.limits);
  }
  return std::ranges::any_of(harms_after_.at(step),
                             [&](const Harm& shown) { return shown.is_same_as(harm); });
}

MigrationStep Culprits::of(const Harm& harm, const std::optional<PlanNode>& plan_before) {
  if (suspects_.empty()) return {};
  // The next release's statements need not run on half a migration, and growth needs two stores.
  const bool can_bisect = !bench_.request.load_after && harm.kind != Harm::Kind::grows;
  std::size_t low = 0;
  std::size_t high = suspects_.size() - 1;
  while (can_bisect && low < high) {
    const std::size_t middle = (low + high) / 2;
    if (harms_after_.size() >= kMostRuns && !harms_after_.contains(suspects_[middle])) break;
    if (shows_after(suspects_[middle], harm)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  if (low == high) return steps_[suspects_[high]];

  std::vector<std::string> names;
  if (plan_before) add_indexes(*plan_before, names);
  for (std::string& name : names_in(harm.statement, harm.message, bench_.baseline.catalog)) {
    names.push_back(std::move(name));
  }
  return steps_[step_naming(steps_, suspects_[high] + 1, names)];
}

}  // namespace headroom::gate
