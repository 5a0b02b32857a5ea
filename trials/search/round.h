#pragma once

#include <vector>

#include "trials/runner/budget.h"
#include "trials/search/candidate.h"

namespace headroom::trials {

struct Screened;

// Tries candidates against one state of the store. Each is tried in pairs of runs that
// alternate with unchanged ones.
class Round {
 public:
  // `observed` ran on `store`. `baseline` says in words what that store has beyond the one given.
  Round(const Runner& runner, Budget& budget, Store& store, const Run& observed,
        std::string baseline)
      : runner_(runner),
        budget_(budget),
        store_(store),
        observed_(observed),
        baseline_(std::move(baseline)) {}

  // Gives a verdict to those that the budget reaches, most urgent first, and a reason to the
  // rest. What was measured stays in the candidates if this throws.
  void try_all(std::vector<Candidate*> candidates);

  // The same for small faults, whose first options all go into the same runs. Each is still judged
  // by its own statements, and each index must be read.
  void try_together(std::vector<Candidate*> candidates);

  // Runs each option once, if there is time, and gives the candidate a curve but no verdict.
  void draw_curve(Candidate& candidate);

 private:
  std::vector<Screened> run_options(Candidate& candidate, TrialKind kind);
  void try_kind(TrialKind kind, const std::vector<Candidate*>& candidates);
  bool screen(Candidate& candidate, TrialKind kind);
  Screened best_that_is_the_same(Candidate& candidate, std::vector<Screened> tried);
  void drop_idle_parts(Candidate& candidate, TrialKind kind, Screened& best);
  std::vector<Sample> screen_together(std::vector<Candidate*>& candidates);
  void drop_refused(std::vector<Candidate*>& candidates, const ChangeFailed& refusal);
  void run_pair(Candidate& candidate, TrialKind kind);
  void conclude(Candidate& candidate, TrialKind kind);
  void hold_to_what_ran(Candidate& candidate, TrialKind kind);
  void hold_to_fading(Candidate& candidate);
  void ensure_before(TrialKind kind, std::size_t count);
  Sample sample(TrialKind kind, const Treatment& treatment, const Wanted& wanted = {});

  const Runner& runner_;
  Budget& budget_;
  Store& store_;
  const Run& observed_;
  std::string baseline_;
  std::map<TrialKind, std::vector<Sample>> before_;
  std::optional<std::vector<double>> long_trend_;
};

}  // namespace headroom::trials
