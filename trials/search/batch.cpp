// Round's trial of many small faults in the same runs.

#include <algorithm>

#include <fmt/core.h>

#include "model/caveats.h"
#include "model/limits.h"
#include "trials/search/round.h"

namespace headroom::trials {
namespace {

constexpr TrialKind kBatchKind = TrialKind::counted;

// `known` is the catalog without the change.
bool was_read(const CreateIndex& wanted, const Sample& sample, const Catalog& known) {
  const auto is_same = [](const Key& one, const Key& other) { return one.column == other.column; };
  return std::ranges::any_of(sample.indexes, [&](const Index& index) {
    return index.table == wanted.table && index.scans > 0 &&
           std::ranges::count(known.indexes, index.name, &Index::name) == 0 &&
           index.included == wanted.included && index.filters.empty() == wanted.predicate.empty() &&
           std::ranges::equal(index.keys, wanted.keys, is_same);
  });
}

// In shared runs a statement may owe its gain to an index that was meant for another.
bool has_idle_index(const Candidate& candidate, const Sample& sample, const Catalog& known) {
  return std::ranges::any_of(candidate.treatment.change, [&](const Step& step) {
    const auto* index = std::get_if<CreateIndex>(&step);
    return index && !was_read(*index, sample, known);
  });
}

}  // namespace

void Round::try_together(std::vector<Candidate*> candidates) {
  runner_.progress().step(
      fmt::format("Trying {} together", format_count(candidates.size(), "small change")));
  // Each screening drops those that did not pay, so the three pairs are all of the same set.
  std::vector<Sample> after;
  while (after.empty() && !candidates.empty()) {
    if (!budget_.allows(budget_.cost_of(kBatchKind, 2 * std::size_t{limits::kPairs}))) {
      for (Candidate* candidate : candidates) {
        candidate->verdict.reset();
        candidate->problems.emplace_back(caveats::kOutOfTime);
      }
      return;
    }
    after = screen_together(candidates);
  }
  if (candidates.empty()) return;
  const Treatment all = together(candidates);
  while (std::ssize(after) < limits::kPairs) {
    ensure_before(kBatchKind, after.size() + 1);
    after.push_back(sample(kBatchKind, all));
  }
  const Verdict joint = judge_together(candidates, before_[kBatchKind], after);
  auto batch = std::make_shared<SharedTrial>(SharedTrial{candidates.size(), joint.trial});
  for (Candidate* candidate : candidates) {
    candidate->after = after;
    conclude(*candidate, kBatchKind);
    if (!candidate->is_verified()) continue;
    candidate->batch = batch;
    batch->share_of_load += candidate->verdict->share_of_load;
    if (joint.status == Status::verified) continue;
    candidate->verdict->status = joint.status;
    candidate->verdict->trial.reason = "With the other small changes: " + joint.trial.reason;
  }
  runner_.progress().step(fmt::format(
      "  {:<12} {}: {} {} to {}", name_of(joint.status), format_count(candidates.size(), "change"),
      joint.trial.metric, format_number(joint.trial.before), format_number(joint.trial.after)));
}

// Returns the run, where all paid in it. Otherwise it takes those that did not out of `candidates`.
std::vector<Sample> Round::screen_together(std::vector<Candidate*>& candidates) {
  ensure_before(kBatchKind, 1);
  Sample with_all;
  try {
    with_all = sample(kBatchKind, together(candidates), {.indexes = true});
  } catch (const ChangeFailed& refusal) {
    drop_refused(candidates, refusal);
    return {};
  }
  for (Candidate* candidate : candidates)
    candidate->tables = tables_of(candidate->treatment.change, observed_.catalog);
  for (Candidate* candidate : candidates) {
    candidate->sharers =
        static_cast<int>(std::ranges::count_if(candidates, [&](const Candidate* other) {
          return overlap(candidate->tables, other->tables);
        }));
  }
  const auto falls_short = [&](Candidate* candidate) {
    candidate->after = {with_all};
    conclude(*candidate, kBatchKind);
    Verdict& verdict = *candidate->verdict;
    if (verdict.trial.pairs.empty() || verdict.status == Status::refuted) return true;
    if (!has_idle_index(*candidate, with_all, observed_.catalog)) return false;
    verdict.status = Status::refuted;
    verdict.trial.reason = "Beside the other new indexes, no statement read this one.";
    return true;
  };
  if (std::erase_if(candidates, falls_short) > 0) return {};
  return {with_all};
}

void Round::drop_refused(std::vector<Candidate*>& candidates, const ChangeFailed& refusal) {
  // The server does not say which it refused. Of those that it refuses so far, the last is to
  // blame.
  std::size_t taken = 0;
  for (std::size_t refused = candidates.size(); taken + 1 < refused;) {
    const std::size_t middle = (taken + refused) / 2;
    try {
      store_.changed_by(
          together({candidates.begin(), candidates.begin() + static_cast<std::ptrdiff_t>(middle)})
              .sql.apply);
      taken = middle;
    } catch (const ChangeFailed&) {
      refused = middle;
    }
  }
  candidates[taken]->verdict.reset();
  candidates[taken]->problems.push_back(fmt::format("The server refused it: {}.", refusal.what()));
  candidates.erase(candidates.begin() + static_cast<std::ptrdiff_t>(taken));
}

}  // namespace headroom::trials
