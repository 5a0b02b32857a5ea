#include "trials/search/change_set.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/limits.h"

namespace headroom::trials {
namespace {

bool needs_real_time(const Candidate& candidate) {
  return kind_of(candidate.proposal.aim) == TrialKind::timed;
}

TrialKind longest_kind(const std::vector<Candidate*>& members) {
  TrialKind longest = TrialKind::counted;
  for (const Candidate* member : members)
    longest = std::max(longest, kind_of(member->proposal.aim));
  return longest;
}

std::vector<Candidate*> without(std::vector<Candidate*> members, const Candidate* one) {
  std::erase(members, one);
  return members;
}

}  // namespace

std::vector<Candidate*> ChangeSet::accept(const std::vector<Candidate*>& verified,
                                          const Catalog& catalog) {
  Members accepted = apply(verified);
  for (Candidate* candidate : accepted) {
    supersede(*candidate, catalog);
    members_.push_back(candidate);
  }
  // One member needs no settling, but the next round may add another.
  const bool has_both =
      !members_.empty() && members_.front()->risk.empty() != members_.back()->risk.empty();
  const std::size_t runs =
      entangled(members_).size() + (has_both ? 2 : 1) * (2 + 2 * std::size_t{limits::kPairs});
  budget_.reserve(budget_.cost_of(longest_kind(members_), runs));
  return accepted;
}

// All at once or, where they clash, by halves.
ChangeSet::Members ChangeSet::apply(const Members& verified) {
  if (verified.empty()) return {};
  try {
    changed_ = store().changed_by(together(verified).sql.apply);
    return verified;
  } catch (const ChangeFailed& refusal) {
    if (verified.size() == 1) {
      verified.front()->left_out_because =
          fmt::format("The server refused it beside the other changes: {}.", refusal.what());
      return {};
    }
  }
  const auto middle = verified.begin() + std::ssize(verified) / 2;
  Members applied = apply({verified.begin(), middle});
  std::ranges::copy(apply({middle, verified.end()}), std::back_inserter(applied));
  return applied;
}

// Where a newcomer's step only takes an earlier member back, neither is needed.
void ChangeSet::supersede(Candidate& newcomer, const Catalog& catalog) {
  Change change = newcomer.treatment.change;
  const auto undoes_member = [&](const Step& step) {
    const auto* drop = std::get_if<DropIndex>(&step);
    if (!drop || std::ranges::count(catalog.indexes, drop->index, &Index::name) == 0) return false;
    const std::vector<std::string> sql = runner_.render({step}, catalog).apply;
    const auto member = std::ranges::find_if(members_, [&](const Candidate* one) {
      // The undo of a build may do more than drop its index.
      const std::vector<std::string>& undo = one->treatment.sql.undo;
      const auto is_its_drop = [&](const std::string& statement) {
        return statement.find(drop->index.name) != std::string::npos &&
               std::ranges::count(undo, statement) > 0;
      };
      const Change& made = one->treatment.change;
      return undo == sql || (made.size() == 1 && std::holds_alternative<CreateIndex>(made[0]) &&
                             std::ranges::any_of(sql, is_its_drop));
    });
    if (member == members_.end()) return false;
    // apply.sql must do its job whether or not review.sql is run.
    if ((*member)->risk.empty() != newcomer.risk.empty()) {
      newcomer.needs.push_back(*member);
      return false;
    }
    leave_out(*member, "A later change does its job too, and takes its place.");
    return true;
  };
  if (change.size() > 1 && std::erase_if(change, undoes_member) > 0) {
    newcomer.treatment = {change, runner_.render(change, catalog)};
  }
}

// Those whose gain another member may bring as well: it changes one of their tables, or is aimed at
// one of their statements. Two that were verified in the same runs have been seen side by side.
ChangeSet::Members ChangeSet::entangled(const Members& among) const {
  const auto touches = [](const Candidate& one, const Candidate& other) {
    const std::vector<std::string>& aimed = one.proposal.aim.statements;
    const std::vector<std::string>& others = other.proposal.aim.statements;
    if (&one == &other || (one.batch && one.batch == other.batch)) return false;
    return aimed.empty() || others.empty() || overlap(one.tables, other.tables) ||
           std::ranges::find_first_of(aimed, others) != aimed.end();
  };
  Members some = among;
  std::erase_if(some, [&](const Candidate* one) {
    const auto touches_it = [&](const Candidate* other) { return touches(*one, *other); };
    return std::ranges::none_of(members_, touches_it) && std::ranges::none_of(settled_, touches_it);
  });
  return some;
}

std::optional<Trial> ChangeSet::settle() {
  changed_.reset();
  const auto has_risk = [](const Candidate* one) { return !one->risk.empty(); };
  Members reviewed;
  std::ranges::copy_if(members_, std::back_inserter(reviewed), has_risk);
  std::erase_if(members_, has_risk);
  std::optional<Trial> headline = settle_file();

  settled_ = std::exchange(members_, reviewed);
  const auto is_gone = [](const Candidate* one) { return !one->left_out_because.empty(); };
  for (Candidate* member : reviewed) {
    if (std::ranges::any_of(member->needs, is_gone))
      leave_out(member, "It builds on a change that was left out.");
  }
  settle_file();
  members_.insert(members_.begin(), settled_.begin(), settled_.end());
  settled_.clear();
  return headline;
}

std::optional<Trial> ChangeSet::settle_file() {
  std::optional<Trial> headline;
  // Fixes for failures show only in real time, and the rest best in counts.
  for (const bool timed : {false, true}) {
    if (judged(timed).empty()) continue;
    const std::size_t count = members_.size();
    const std::optional<Trial> trial = settle(timed);
    if (trial || members_.size() < count) headline = trial;
  }
  return headline;
}

std::optional<Trial> ChangeSet::settle(bool timed) {
  const loadgen::Plan plan = trial_plan(longest_kind(judged(timed)), runner_.load(), baseline_);
  try {
    std::vector<Sample> after = prune(entangled(judged(timed)), plan);
    if (judged(timed).empty()) return std::nullopt;  // the others made them all needless
    if (std::optional<Trial> trial = verify(timed, plan, std::move(after))) return trial;
  } catch (const ChangeFailed&) {
    runner_.progress().step("The server refused the changes together");
  }
  const std::size_t count = members_.size();
  keep_what_holds(judged(timed), plan);
  if (members_.size() == count || judged(timed).empty()) return std::nullopt;
  return verify(timed, plan, {});
}

// `after` may hold a run of the members already.
std::optional<Trial> ChangeSet::verify(bool timed, const loadgen::Plan& plan,
                                       std::vector<Sample> after) {
  // Their own trial was this one.
  const Candidate& first = *members_.front();
  if (settled_.empty() && first.verdict->trial.baseline.empty()) {
    if (members_.size() == 1 && !first.batch) return first.verdict->trial;
    if (first.batch && first.batch->size == members_.size() &&
        std::ranges::count(members_, first.batch, &Candidate::batch) == std::ssize(members_)) {
      return first.batch->trial;
    }
  }
  runner_.progress().step(
      fmt::format("Verifying {} together", format_count(members_.size(), "change")));
  std::vector<Sample> before;
  while (std::ssize(before) < limits::kPairs) {
    before.push_back(sample_with({}, plan));
    if (after.size() < before.size()) after.push_back(sample_with(members_, plan));
  }
  const Verdict verdict = judge_together(judged(timed), before, after);
  return verdict.status == Status::verified ? std::optional(verdict.trial) : std::nullopt;
}

// Last first, because repairs and early rounds come first and are the ones to keep. Returns a run
// with all the members that are left, if it made one.
std::vector<Sample> ChangeSet::prune(const Members& candidates, const loadgen::Plan& plan) {
  if (candidates.empty()) return {};
  runner_.progress().step("Checking that each change is still needed beside the others");
  Sample with_all = sample_with(members_, plan);
  for (auto member = candidates.rbegin();
       member != candidates.rend() && settled_.size() + members_.size() > 1; ++member) {
    try {
      Sample rest = sample_with(without(members_, *member), plan);
      const Comparison worth = compare((*member)->proposal.aim, rest, with_all);
      if (!worth.metric || is_promising(worth)) continue;
      with_all = std::move(rest);
      leave_out(*member, "It gains too little on top of the other changes.");
    } catch (const ChangeFailed&) {
      continue;  // a later member builds on it
    }
  }
  return {with_all};
}

// Adds the candidates back one by one, the strongest first, and those of earlier rounds before the
// later ones that may build on them.
void ChangeSet::keep_what_holds(Members candidates, const loadgen::Plan& plan) {
  runner_.progress().step("Together they gain too little; finding which of them conflict");
  std::ranges::stable_sort(candidates, {}, [](const Candidate* one) {
    return std::pair(one->round, -one->verdict->share_of_load);
  });
  Members waiting = candidates;
  const auto kept = [&] {
    Members some = members_;
    std::erase_if(some, [&](const Candidate* one) { return std::ranges::count(waiting, one) > 0; });
    return some;
  };
  std::optional<Sample> so_far;
  for (Candidate* candidate : candidates) {
    try {
      const Members earlier = kept();
      std::erase(waiting, candidate);
      if (!so_far) so_far = sample_with(earlier, plan);
      Sample with = sample_with(kept(), plan);
      const Verdict verdict = judge(candidate->proposal.aim, {*so_far}, {with});
      // Alone on the store as given, it has passed a whole trial, which one pair does not undo.
      const bool is_proven =
          settled_.empty() && earlier.empty() && candidate->verdict->trial.baseline.empty();
      if (is_proven || verdict.status != Status::refuted) {
        so_far = std::move(with);
        continue;
      }
      leave_out(candidate,
                "Together with the other changes it fails its trial. " + verdict.trial.reason);
    } catch (const ChangeFailed& refusal) {
      leave_out(candidate,
                fmt::format("The server refused it beside the other changes: {}.", refusal.what()));
    }
  }
}

void ChangeSet::leave_out(Candidate* member, std::string because) {
  member->left_out_because = std::move(because);
  std::erase(members_, member);
}

Sample ChangeSet::sample_with(const Members& some, const loadgen::Plan& plan) {
  Members all = settled_;
  all.insert(all.end(), some.begin(), some.end());
  return runner_.store_as_given().sample(together(all), plan, {});
}

ChangeSet::Members ChangeSet::judged(bool timed) const {
  Members some = members_;
  std::erase_if(some, [&](const Candidate* one) { return needs_real_time(*one) != timed; });
  return some;
}

}  // namespace headroom::trials
