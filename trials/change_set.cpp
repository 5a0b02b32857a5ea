#include "trials/change_set.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/limits.h"

namespace headroom::trials {
namespace {

Aim joint_aim(const std::vector<Candidate*>& members) {
  Aim aim;
  for (const Candidate* member : members) {
    const std::vector<std::string>& operations = member->proposal.aim.operations;
    if (operations.empty()) return {};
    for (const std::string& operation : operations) {
      if (std::ranges::count(aim.operations, operation) == 0) aim.operations.push_back(operation);
    }
  }
  return aim;
}

}  // namespace

std::vector<Candidate*> ChangeSet::accept(const std::vector<Candidate*>& verified,
                                          const Catalog& catalog) {
  std::vector<Candidate*> accepted;
  std::unique_ptr<db::Database> next;
  for (Candidate* candidate : verified) {
    // On a copy, since a change that clashes with an earlier one may fail half-way.
    auto tried = (next ? *next : store()).clone();
    try {
      lab_.apply(*tried, candidate->treatment.sql.apply);
    } catch (const ChangeFailed&) {
      continue;
    }
    next = std::move(tried);
    accepted.push_back(candidate);
  }
  if (!changed_ && !accepted.empty()) {
    strongest_alone_ = std::ranges::max(
        accepted, {}, [](const Candidate* one) { return one->verdict->share_of_load; });
  }
  for (Candidate* candidate : accepted) {
    supersede(*candidate, catalog);
    members_.push_back(candidate);
  }
  if (next) changed_ = std::move(next);
  const std::size_t runs_to_settle = members_.size() > 1 ? members_.size() + 2 * limits::kPairs : 0;
  budget_.reserve(budget_.cost_of(kind(), runs_to_settle));
  return accepted;
}

// Where a newcomer's step only takes an earlier member back, neither is needed.
void ChangeSet::supersede(Candidate& newcomer, const Catalog& catalog) {
  Change change = newcomer.treatment.change;
  const auto undoes_member = [&](const Step& step) {
    if (!std::holds_alternative<DropIndex>(step)) return false;
    const std::vector<std::string> sql = lab_.engine().render({step}, catalog).apply;
    return std::erase_if(members_, [&](const Candidate* member) {
             return member->treatment.sql.undo == sql;
           }) > 0;
  };
  if (change.size() > 1 && std::erase_if(change, undoes_member) > 0) {
    newcomer.treatment = {change, lab_.engine().render(change, catalog)};
  }
}

std::optional<Trial> ChangeSet::settle() {
  changed_.reset();
  if (members_.empty()) return std::nullopt;
  settling_kind_ = kind();
  std::vector<Sample> after;
  if (members_.size() > 1) prune(after);
  if (members_.size() == 1 && members_.front()->verdict->trial.baseline.empty()) {
    return members_.front()->verdict->trial;
  }

  lab_.progress().step(
      fmt::format("Verifying {} together", format_count(members_.size(), "change")));
  std::vector<Sample> before;
  while (std::ssize(before) < limits::kPairs) {
    before.push_back(sample({}));
    if (after.size() < before.size()) after.push_back(sample(together()));
  }
  // The whole load is the better headline, where the gain is large enough to show there.
  for (const Aim& aim : {Aim(), joint_aim(members_)}) {
    const Verdict verdict = judge(aim, before, after);
    if (verdict.status == Status::verified) return verdict.trial;
  }
  members_ = {strongest_alone_};
  return strongest_alone_->verdict->trial;
}

// Last first, because repairs and early rounds come first and are the ones to keep.
void ChangeSet::prune(std::vector<Sample>& with_all) {
  lab_.progress().step("Checking that each change is still needed beside the others");
  with_all = {sample(together())};
  for (std::size_t n = members_.size(); n-- > 0 && members_.size() > 1;) {
    const Candidate* member = members_[n];
    try {
      Sample without = sample(together(member));
      const Comparison worth = compare(member->proposal.aim, without, with_all.front());
      if (!worth.metric || is_promising(worth)) continue;
      with_all = {std::move(without)};
      members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(n));
    } catch (const ChangeFailed&) {
      continue;  // a later member builds on it
    }
  }
}

Treatment ChangeSet::together(const Candidate* without) const {
  Treatment all;
  for (const Candidate* member : members_) {
    if (member == without) continue;
    const std::vector<std::string>& sql = member->treatment.sql.apply;
    all.sql.apply.insert(all.sql.apply.end(), sql.begin(), sql.end());
  }
  return all;
}

// The longest kind of run that any member needs.
TrialKind ChangeSet::kind() const {
  TrialKind longest = TrialKind::counted;
  for (const Candidate* member : members_)
    longest = std::max(longest, kind_of(member->proposal.aim));
  return longest;
}

Sample ChangeSet::sample(const Treatment& treatment) {
  loadgen::Plan plan = trial_plan(*settling_kind_, lab_.load(), baseline_);
  plan.checks_invariants = true;
  return lab_.sample(original_, treatment, plan);
}

}  // namespace headroom::trials
