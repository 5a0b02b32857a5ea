#include <algorithm>

#include "sql/tokens.h"
#include "trials/gate/harm/aftermath.h"

namespace headroom::gate {
namespace {

// For all harms together. It bears on the line that a finding names, and never on the verdict.
constexpr Duration kMostSearching = std::chrono::seconds(20);

void add_indexes(const PlanNode& node, std::vector<std::string>& names) {
  if (!node.index.empty()) names.push_back(node.index);
  for (const PlanNode& child : node.children) add_indexes(child, names);
}

bool drops_one_of(const MigrationStep& step, const std::vector<std::string>& indexes) {
  const std::vector<Token> tokens = scan(step.sql, step.dialect);
  return token_at(tokens, 0).is("drop") && std::ranges::any_of(tokens, [&](const Token& token) {
           return std::ranges::count(indexes, token.value()) > 0;
         });
}

}  // namespace

Culprits::Culprits(const CheckContext& context, const std::vector<MigrationStep>& steps, Arms& arms,
                   const Run& before)
    : context_(context), steps_(steps), arms_(arms), before_(before) {
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (!steps[at].failure && may_change_store(steps[at].sql, steps[at].dialect))
      candidates_.push_back(at);
  }
}

bool Culprits::shows_after(std::size_t step, const Harm& harm) {
  if (!harms_after_.contains(step)) {
    const auto start = Clock::now();
    const auto copy = context_.store.clone();
    context_.migrate(*copy, context_.request.migration, {.stop_after = step});
    let_settle(*copy);
    harms_after_[step] = harms_in(before_, arms_.run_on(*copy), context_.request.limits);
    searched_ += Clock::now() - start;
  }
  return std::ranges::any_of(harms_after_.at(step),
                             [&](const Harm& shown) { return shown.is_same_as(harm); });
}

MigrationStep Culprits::of(const Harm& harm, const std::optional<PlanNode>& plan_before) {
  if (candidates_.empty()) return {};
  std::vector<std::string> names;
  if (plan_before) add_indexes(*plan_before, names);
  const std::size_t naming_index = step_naming(steps_, steps_.size(), names);
  if (!harm.breaks() && drops_one_of(steps_[naming_index], names)) return steps_[naming_index];

  // The next release's statements need not run on half a migration, and growth needs two stores.
  const bool can_bisect =
      !context_.request.load_after && harm.kind != Harm::Kind::grows && !harm.is_about_a_column();
  std::size_t low = 0;
  std::size_t high = candidates_.size() - 1;
  while (can_bisect && low < high) {
    const std::size_t middle = (low + high) / 2;
    if (searched_ > kMostSearching && !harms_after_.contains(candidates_[middle])) break;
    if (shows_after(candidates_[middle], harm)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  if (low == high) return steps_[candidates_[high]];

  const std::string& sql = harm.is_about_a_column() ? harm.subject : harm.statement;
  for (std::string& name : names_in(sql, harm.message, context_.baseline.catalog)) {
    names.push_back(std::move(name));
  }
  return steps_[step_naming(steps_, candidates_[high] + 1, names)];
}

}  // namespace headroom::gate
