#include "trials/change_set.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/limits.h"

namespace headroom::trials {
namespace {

bool is_timed(const Candidate& candidate) {
  return kind_of(candidate.proposal.aim) == TrialKind::timed;
}

TrialKind longest_kind(const std::vector<Candidate*>& members) {
  TrialKind longest = TrialKind::counted;
  for (const Candidate* member : members)
    longest = std::max(longest, kind_of(member->proposal.aim));
  return longest;
}

Aim joint_aim(const std::vector<Candidate*>& members) {
  Aim aim{.metric = members.front()->proposal.aim.metric};
  for (const Candidate* member : members) {
    const std::vector<std::string>& operations = member->proposal.aim.operations;
    if (operations.empty()) return {.metric = aim.metric};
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
    strongest_alone_ = std::ranges::max(accepted, {}, [](const Candidate* one) {
      return std::pair(is_timed(*one), one->verdict->share_of_load);
    });
  }
  for (Candidate* candidate : accepted) {
    supersede(*candidate, catalog);
    members_.push_back(candidate);
  }
  if (next) changed_ = std::move(next);
  // One member needs no settling, but the next round may add another.
  const std::size_t runs_to_settle = members_.size() + 1 + 2 * std::size_t{limits::kPairs};
  budget_.reserve(budget_.cost_of(longest_kind(members_), runs_to_settle));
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
  std::optional<Trial> headline;
  // Cures for failures show only in real time, and the rest best in counts.
  for (const bool timed : {false, true}) {
    if (judged(timed).empty()) continue;
    const std::optional<Trial> trial = settle(timed);
    if (!trial) {
      members_ = {strongest_alone_};
      return strongest_alone_->verdict->trial;
    }
    if (!trial->pairs.empty()) headline = trial;
  }
  return headline;
}

std::optional<Trial> ChangeSet::settle(bool timed) try {
  const loadgen::Plan plan = trial_plan(longest_kind(judged(timed)), lab_.load(), baseline_);
  std::vector<Sample> after;
  if (members_.size() > 1) after = {prune(judged(timed), plan)};
  if (members_.size() == 1 && members_.front()->verdict->trial.baseline.empty()) {
    return members_.front()->verdict->trial;
  }
  if (judged(timed).empty()) return Trial();  // the other members made them all needless

  lab_.progress().step(
      fmt::format("Verifying {} together", format_count(members_.size(), "change")));
  std::vector<Sample> before;
  while (std::ssize(before) < limits::kPairs) {
    before.push_back(lab_.sample(original_, {}, plan));
    if (after.size() < before.size()) after.push_back(lab_.sample(original_, together(), plan));
  }
  // The whole load is the better headline, where the gain is large enough to show there.
  const Aim joint = joint_aim(judged(timed));
  for (const Aim& aim : {Aim{.metric = joint.metric}, joint}) {
    const Verdict verdict = judge(aim, before, after);
    if (verdict.status == Status::verified) return verdict.trial;
  }
  return std::nullopt;
} catch (const ChangeFailed&) {
  return std::nullopt;
}

// Last first, because repairs and early rounds come first and are the ones to keep. Returns a run
// with all the members that are left.
Sample ChangeSet::prune(const std::vector<Candidate*>& suspects, const loadgen::Plan& plan) {
  lab_.progress().step("Checking that each change is still needed beside the others");
  Sample with_all = lab_.sample(original_, together(), plan);
  for (auto member = suspects.rbegin(); member != suspects.rend() && members_.size() > 1;
       ++member) {
    try {
      Sample without = lab_.sample(original_, together(*member), plan);
      const Comparison worth = compare((*member)->proposal.aim, without, with_all);
      if (!worth.metric || is_promising(worth)) continue;
      with_all = std::move(without);
      std::erase(members_, *member);
    } catch (const ChangeFailed&) {
      continue;  // a later member builds on it
    }
  }
  return with_all;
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

std::vector<Candidate*> ChangeSet::judged(bool timed) const {
  std::vector<Candidate*> some = members_;
  std::erase_if(some, [&](const Candidate* one) { return is_timed(*one) != timed; });
  return some;
}

}  // namespace headroom::trials
