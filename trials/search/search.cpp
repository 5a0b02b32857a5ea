#include "trials/search/search.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "base/text.h"
#include "model/caveats.h"
#include "model/limits.h"
#include "sql/mask.h"
#include "trials/search/risk.h"

namespace headroom::trials {
namespace {

constexpr int kMostRounds = 6;
constexpr std::size_t kMostPairings = 2;
constexpr double kGrownShare = 1.5;       // times what it was when the proposal was last tried
constexpr std::size_t kRunsInARound = 9;  // at the least: an observation and one trial

bool is_same_fault(const Proposal& one, const Proposal& other) {
  return one.finding.rule == other.finding.rule && one.finding.subject == other.finding.subject;
}

// A sizing question on the client's side: slow to try, and no part of apply.sql.
bool can_wait(const Candidate& candidate) {
  return candidate.proposal.finding.severity == Severity::note && !candidate.is_sql() &&
         kind_of(candidate.proposal.aim) == TrialKind::timed;
}

// Too small to be worth its own runs, and of a kind that can share them.
bool is_small_fault(const Proposal& proposal) {
  return !proposal.options.empty() && proposal.load_share > 0 && !is_worth_trying(proposal) &&
         proposal.aim.per_statement && kind_of(proposal.aim) == TrialKind::counted;
}

// A later round may have seen another spelling of a statement, such as a longer list.
void spell_as_in(const Run& baseline, std::vector<Finding>& findings) {
  const Dialect dialect = baseline.server.dialect;
  std::map<std::string, std::string> spellings;
  for (const Statement& statement : baseline.statements)
    spellings.emplace(class_key(statement.sql, dialect), statement.sql);
  const auto respell = [&](std::string& sql) {
    const auto found = spellings.find(class_key(sql, dialect));
    if (found != spellings.end()) sql = found->second;
  };
  for (Finding& finding : findings) {
    for (Blamed& blamed : finding.statements) respell(blamed.sql);
    if (finding.trial) respell(finding.trial->statement);
  }
}

Proposal both_of(const Candidate& first, const Candidate& second) {
  Proposal both = first.proposal;
  const Option& added = second.proposal.options[second.chosen];
  Option option = both.options[first.chosen];
  option.action += " With it: " + added.action;
  option.parts.clear();
  option.change.insert(option.change.end(), added.change.begin(), added.change.end());
  both.options = {option};
  both.sweep.clear();
  both.aim.per_statement &= second.proposal.aim.per_statement;
  both.aim.depends_on_ageing |= second.proposal.aim.depends_on_ageing;
  both.finding.evidence.push_back(second.proposal.finding.summary);
  both.finding.evidence.emplace_back(
      "Neither change helped enough alone, so they were tried together.");
  return both;
}

Finding handed_over(const Candidate& member) {
  Finding finding = finding_of(member);
  finding.in_apply_sql = member.risk.empty();
  finding.in_review_sql = !member.risk.empty();
  finding.risk = member.risk;
  if (finding.in_review_sql) finding.risk_query = joined(member.treatment.sql.risk_queries, "\n");
  return finding;
}

void hand_over_rewrite(const Candidate& rewrite, Finding& finding, Report& report) {
  std::ranges::copy(edits_of(steps_in<Rewrite>(rewrite.treatment.change)),
                    std::back_inserter(report.edits));
  finding.in_rewrites = true;
  finding.in_review_sql = !finding.apply.empty();
  if (finding.in_review_sql)
    finding.risk = "This index was verified only with the rewritten statement.";
}

void sort_by_importance(std::vector<Finding>::iterator first, std::vector<Finding>::iterator last) {
  const auto rank = [](const Finding& finding) {
    return std::tuple(finding.severity, finding.status, finding.trial ? -finding.trial->gain() : 0);
  };
  std::ranges::stable_sort(first, last, {}, rank);
}

}  // namespace

void Search::run() {
  std::vector<Candidate*> accepted = run_round(baseline_, 1);
  std::optional<Run> latest;
  for (int number = 2; !accepted.empty() && number <= kMostRounds; ++number) {
    if (!budget_.allows(budget_.cost_of(TrialKind::counted, kRunsInARound))) {
      not_checked_.push_back({std::string(advisors::kMissingIndex.id),
                              "the time ran out before the store could be examined with all the "
                              "changes made, so more may help. Raise --budget"});
      break;
    }
    runner_.progress().step(fmt::format("Looking again, with {} made",
                                        format_count(changes_.members().size(), "change")));
    latest = changes_.store().observe(observation_plan(runner_.load(), false),
                                      baseline_.load.ran_dry_after);
    latest->connection = baseline_.connection;
    accepted = run_round(*latest, number);
  }
  if (!held_.empty()) changes_.accept(std::exchange(held_, {}), baseline_.catalog);
  try_rewrites(latest ? *latest : baseline_);
  combined_ = changes_.settle();
  settled_ = true;

  budget_.reserve({});
  Round sweeps(runner_, budget_, runner_.store_as_given(), baseline_, "");
  for (Candidate& candidate : candidates_) {
    if (is_worth_trying(candidate.proposal) && can_wait(candidate)) sweeps.try_all({&candidate});
    if (is_only_a_curve(candidate.proposal)) sweeps.draw_curve(candidate);
  }
}

std::vector<Candidate*> Search::run_round(const Run& observed, int number) {
  Advice advice = advise_(observed);
  if (number == 1) not_checked_ = std::move(advice.not_checked);
  std::vector<Candidate*> proposed;
  rewrites_.clear();
  for (Proposal& proposal : advice.proposals) {
    if (is_a_rewrite(proposal)) {
      rewrites_.push_back(std::move(proposal));
      continue;
    }
    if (number > 1 && !deserves_another_try(proposal, observed.catalog)) continue;
    proposed.push_back(
        &candidates_.emplace_back(candidate_for(std::move(proposal), runner_, observed.catalog)));
    proposed.back()->round = number;
    proposed.back()->follows_a_fault = number > 1;
  }
  std::vector<Candidate*> to_try;
  std::ranges::copy_if(proposed, std::back_inserter(to_try), [](const Candidate* one) {
    return is_worth_trying(one->proposal) && !can_wait(*one);
  });
  const std::vector<Candidate*> small = small_faults(proposed);
  if (to_try.empty() && small.empty()) return accept({}, observed);

  Round round = round_on(observed);
  std::vector<Candidate*> verified;
  const auto keep_verified = [&](const std::vector<Candidate*>& tried) {
    std::ranges::copy_if(tried, std::back_inserter(verified),
                         [](const Candidate* one) { return one->matters() && one->is_sql(); });
  };
  if (!to_try.empty()) {
    runner_.progress().step(
        fmt::format("Trying {} on copies", format_count(to_try.size(), "change")));
    round.try_all(to_try);
    keep_verified(to_try);
  }
  // Beside a fault that is fixed now, they are judged better in the next round.
  if (!small.empty() && verified.empty()) {
    round.try_together(small);
    keep_verified(small);
  }
  if (verified.empty()) {
    const std::vector<Candidate*> pairings = pair_up(to_try, observed.catalog);
    round.try_all(pairings);
    keep_verified(pairings);
  }
  return accept(verified, observed);
}

Round Search::round_on(const Run& observed) {
  const std::size_t made = changes_.members().size();
  return {runner_, budget_, changes_.store(), observed,
          made == 0 ? "" : fmt::format("the {} verified before it", format_count(made, "change"))};
}

// A DBA can apply SQL today, so a statement is rewritten only for what that leaves undone.
void Search::try_rewrites(const Run& observed) {
  std::vector<Candidate*> to_try;
  for (Proposal& proposal : std::exchange(rewrites_, {})) {
    Candidate& candidate =
        candidates_.emplace_back(candidate_for(std::move(proposal), runner_, observed.catalog));
    if (is_worth_trying(candidate.proposal)) to_try.push_back(&candidate);
  }
  if (to_try.empty()) return;
  runner_.progress().step(
      fmt::format("Trying {} on copies", format_count(to_try.size(), "rewrite")));
  round_on(observed).try_all(to_try);
}

// Changes with a risk wait until a round finds none without. So no trial of a change in apply.sql
// has any of review.sql in its store.
std::vector<Candidate*> Search::accept(const std::vector<Candidate*>& verified,
                                       const Run& observed) {
  const bool is_past_apply =
      !changes_.members().empty() && !changes_.members().back()->risk.empty();
  std::vector<Candidate*> safe;
  for (Candidate* one : verified) {
    one->risk = risk_of(one->treatment, observed, baseline_.catalog);
    if (one->risk.empty() && is_past_apply)
      one->risk = "It was verified only with the changes before it in review.sql.";
    (one->risk.empty() ? safe : held_).push_back(one);
  }
  std::vector<Candidate*> accepted;
  if (!safe.empty()) accepted = changes_.accept(safe, observed.catalog);
  if (accepted.empty() && !held_.empty())
    accepted = changes_.accept(std::exchange(held_, {}), observed.catalog);
  changed_tables_.clear();
  for (const Candidate* one : accepted)
    changed_tables_.merge(tables_of(one->treatment.change, observed.catalog));
  return accepted;
}

// None, unless they come to a warning's share between them, or a larger fault has been fixed.
std::vector<Candidate*> Search::small_faults(const std::vector<Candidate*>& proposed) {
  std::vector<Candidate*> small;
  double load_share = 0;
  for (Candidate* candidate : proposed) {
    if (!is_small_fault(candidate->proposal)) continue;
    small.push_back(candidate);
    load_share += candidate->proposal.load_share;
  }
  if (load_share < limits::kWarningShare && (small.empty() || !small.front()->follows_a_fault))
    return {};
  for (Candidate* candidate : small) candidate->is_small = true;
  return small;
}

// Later rounds serve the SQL files alone, and repeat a trial only where its outcome could now
// differ.
bool Search::deserves_another_try(const Proposal& proposal, const Catalog& catalog) const {
  if (!measures_work(proposal.aim.metric)) return false;
  if (!is_worth_trying(proposal) && !is_small_fault(proposal)) return false;
  const Change& change = proposal.options.front().change;
  if (std::ranges::any_of(change, is_client_side)) return false;
  const auto last = std::find_if(
      candidates_.rbegin(), candidates_.rend(),
      [&](const Candidate& earlier) { return is_same_fault(earlier.proposal, proposal); });
  if (last != candidates_.rend() && std::ranges::count(held_, &*last) > 0) return false;
  if (last == candidates_.rend() || (!last->verdict && !proposal.is_a_guess) || last->is_verified())
    return true;
  return proposal.load_share >= kGrownShare * last->proposal.load_share ||
         overlap(tables_of(change, catalog), changed_tables_);
}

// Changes to one table can pay only together, as room on a page does once an index is gone.
std::vector<Candidate*> Search::pair_up(const std::vector<Candidate*>& tried,
                                        const Catalog& catalog) {
  const auto fell_short = [](const Candidate* one) {
    return one->verdict && one->is_sql() && one->proposal.aim.metric == Metric::buffers &&
           one->verdict->trial.gain() < limits::kLeastGain;
  };
  std::vector<Candidate*> pairings;
  for (auto first = tried.begin(); first != tried.end(); ++first) {
    for (auto second = first + 1; second != tried.end() && pairings.size() < kMostPairings;
         ++second) {
      if (!fell_short(*first) || !fell_short(*second) ||
          (*first)->proposal.finding.rule == (*second)->proposal.finding.rule ||
          !overlap(tables_of((*first)->treatment.change, catalog),
                   tables_of((*second)->treatment.change, catalog))) {
        continue;
      }
      pairings.push_back(
          &candidates_.emplace_back(candidate_for(both_of(**first, **second), runner_, catalog)));
      pairings.back()->round = (*first)->round;
    }
  }
  return pairings;
}

// One fault gets one finding: its change in a file, or else its best-founded verdict.
bool Search::is_replaced(const Candidate& candidate) const {
  const auto standing = [&](const Candidate& one) {
    return std::tuple(std::ranges::count(changes_.members(), &one), one.matters(),
                      one.is_verified(), one.verdict.has_value());
  };
  bool is_earlier = true;
  for (const Candidate& other : candidates_) {
    if (&other == &candidate) is_earlier = false;
    if (&other == &candidate || !is_same_fault(other.proposal, candidate.proposal)) continue;
    if (is_earlier ? standing(other) >= standing(candidate) : standing(other) > standing(candidate))
      return true;
  }
  return false;
}

void Search::describe(Report& report) const {
  const std::vector<Candidate*> kept = settled_ ? changes_.members() : std::vector<Candidate*>();
  for (const Candidate* member : kept) report.findings.push_back(handed_over(*member));
  for (const Candidate& candidate : candidates_) {
    if (std::ranges::count(kept, &candidate) > 0 || is_replaced(candidate)) continue;
    if (candidate.proposal.is_a_guess && !candidate.verdict) continue;
    // Its share is of a load that the earlier changes have shrunk.
    if (candidate.round > 1 && !candidate.is_small && !is_worth_trying(candidate.proposal))
      continue;
    Finding& finding = report.findings.emplace_back(finding_of(candidate));
    if (candidate.matters() && candidate.is_sql()) {
      finding.left_out_because = candidate.left_out_because.empty()
                                     ? "The run ended before the changes were verified together."
                                     : candidate.left_out_because;
    }
    if (candidate.matters() && is_a_rewrite(candidate.proposal))
      hand_over_rewrite(candidate, finding, report);
    if (!candidate.verdict && !candidate.problems.empty()) {
      report.not_checked.push_back(
          {finding.rule, finding.subject.name + ": " + candidate.problems.back()});
    }
  }
  sort_by_importance(report.findings.begin() + std::ssize(kept), report.findings.end());
  spell_as_in(baseline_, report.findings);
  report.combined = combined_;
  report.not_checked.insert(report.not_checked.end(), not_checked_.begin(), not_checked_.end());
}

std::vector<std::string> Search::doubts() const {
  const auto untried = std::ranges::count_if(candidates_, [&](const Candidate& one) {
    const bool was_cut_short =
        !one.verdict ||
        (!one.is_verified() && std::ranges::count(one.problems, caveats::kNotEveryOption) > 0);
    return !one.problems.empty() && was_cut_short && !one.proposal.is_a_guess && !can_wait(one) &&
           !is_replaced(one);
  });
  if (untried == 0) return {};
  return {
      fmt::format("{} that may help could not be tried. The report says why; where the time "
                  "ran out, raise --budget.",
                  format_count(untried, "change"))};
}

}  // namespace headroom::trials
