#include "trials/search/shortlist.h"

#include <algorithm>
#include <cmath>

#include "model/limits.h"

namespace headroom::trials {
namespace {

// Those that the client sends for the first few of the aimed statements. None unless the first has
// sample calls.
std::vector<const Statement*> senders_of(const Aim& aim, const Run& observed) {
  constexpr std::size_t kMostStatements = 3;
  std::vector<const Statement*> senders;
  for (const std::string& sql : aim.statements) {
    const Statement* statement = observed.find_statement(sql);
    const Statement* sent = statement ? observed.sent_for(*statement) : nullptr;
    if (!sent || sent->samples.empty() || senders.size() == kMostStatements) break;
    if (std::ranges::count(senders, sent) == 0) senders.push_back(sent);
  }
  return senders;
}

// On an idle copy a call may find nothing to do, or get a plan that the load's calls do not.
bool is_like_the_load(const Rehearsed& unchanged, const std::vector<const Statement*>& senders) {
  constexpr double kTypicalShare = 0.25;
  double buffers = 0;
  for (const Statement* one : senders) buffers += one->work.buffers * one->weight;
  return unchanged.work > 0 && unchanged.work >= kTypicalShare * buffers;
}

// By position. `rehearsed` is of each option.
std::vector<std::size_t> worth_trying(const std::vector<Option>& options,
                                      std::span<const Rehearsed> rehearsed,
                                      const Rehearsed& unchanged) {
  constexpr double kNearTheBest = 1.25;
  constexpr std::size_t kMostNear = 2;
  const auto work = [&](std::size_t option) { return rehearsed[option].work.value_or(HUGE_VAL); };
  std::vector<std::size_t> helpful;
  for (std::size_t option = 0; option < options.size(); ++option) {
    if (work(option) <= (1 - limits::kLeastGain) * *unchanged.work) helpful.push_back(option);
  }
  if (helpful.empty()) return {};
  const std::size_t best = std::ranges::min(helpful, {}, work);
  std::size_t near = 0;
  bool has_sparing = false;
  std::erase_if(helpful, [&](std::size_t option) {
    // What writers pay shows only under the load.
    const bool is_sparing =
        options[option].spares_writers && 2 * work(option) <= *unchanged.work + work(best);
    if (is_sparing && !std::exchange(has_sparing, true)) return false;
    return option != best && (work(option) > kNearTheBest * work(best) || ++near > kMostNear);
  });
  return helpful;
}

// The unchanged store's first. What fresh statistics do by themselves is another rule's finding, so
// that has them too.
std::vector<Treatment> treatments_of(const std::vector<Option>& options, const Runner& runner,
                                     const Catalog& catalog) {
  std::vector<Treatment> treatments(1);
  Change& control = treatments.front().change;
  for (const Option& option : options) {
    for (const Analyze& analyze : steps_in<Analyze>(option.change)) {
      if (std::ranges::count(control, Step(analyze)) == 0) control.emplace_back(analyze);
    }
  }
  for (const Option& option : options) treatments.push_back({option.change});
  for (Treatment& one : treatments) one.sql = runner.render(one.change, catalog);
  return treatments;
}

std::vector<std::size_t> not_refused(std::span<const Rehearsed> rehearsed) {
  std::vector<std::size_t> kept;
  for (std::size_t option = 0; option < rehearsed.size(); ++option) {
    if (rehearsed[option].refusal.empty()) kept.push_back(option);
  }
  return kept;
}

}  // namespace

void shortlist(Candidate& candidate, Store& store, const Runner& runner, const Run& observed) {
  Proposal& proposal = candidate.proposal;
  std::vector<Option>& options = proposal.options;
  const Aim& aim = proposal.aim;
  if (!proposal.sweep.empty() || (!aim.per_statement && aim.metric != Metric::failures)) return;
  const std::vector<const Statement*> senders = senders_of(aim, observed);
  std::size_t most = proposal.is_a_guess ? 0 : limits::kOptionsTried;
  if (aim.metric == Metric::buffers && !senders.empty() &&
      (options.size() > 1 || proposal.is_a_guess)) {
    const std::vector<Rehearsed> rehearsed =
        store.rehearse(treatments_of(options, runner, observed.catalog), senders);
    const auto of_options = std::span(rehearsed).subspan(1);
    std::vector<std::size_t> kept;
    if (is_like_the_load(rehearsed.front(), senders)) {
      kept = worth_trying(options, of_options, rehearsed.front());
      // The load may still show a gain, and only a trial refutes.
      most = kept.empty() ? std::min<std::size_t>(most, 1) : limits::kOptionsTried;
    }
    if (kept.empty()) kept = not_refused(of_options);
    std::vector<Option> chosen;
    chosen.reserve(kept.size());
    for (const std::size_t option : kept) chosen.push_back(options[option]);
    if (!chosen.empty()) options = std::move(chosen);
  }
  options.resize(std::min(options.size(), most));
}

}  // namespace headroom::trials
