#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "model/report.h"
#include "trials/search/change_set.h"
#include "trials/search/round.h"

namespace headroom::trials {

// Looks for the set of changes that helps most. Each round asks the advisors, tries what they
// propose, and keeps what is verified; the next round sees the store with those changes made, where
// the next largest fault now stands out.
class Search {
 public:
  using Advise = std::function<Advice(const Run&)>;

  // `baseline` ran on the store as given.
  Search(Runner& runner, Advise advise, Clock::time_point deadline, const Run& baseline)
      : runner_(runner),
        advise_(std::move(advise)),
        budget_(runner, deadline),
        baseline_(baseline),
        changes_(runner, budget_, baseline) {}

  void run();
  // What is known so far, also after run() has thrown.
  void describe(Report& report) const;
  // Why faults may be left that no finding tells of, a sentence each.
  std::vector<std::string> doubts() const;

 private:
  std::vector<Candidate*> run_round(const Run& observed, int number);
  Round round_on(const Run& observed);
  void try_rewrites(const Run& observed);
  std::vector<Candidate*> accept(const std::vector<Candidate*>& verified, const Run& observed);
  static std::vector<Candidate*> small_faults(const std::vector<Candidate*>& proposed);
  bool deserves_another_try(const Proposal& proposal, const Catalog& catalog) const;
  std::vector<Candidate*> pair_up(const std::vector<Candidate*>& tried, const Catalog& catalog);
  bool is_replaced(const Candidate& candidate) const;

  Runner& runner_;
  Advise advise_;
  Budget budget_;
  const Run& baseline_;
  ChangeSet changes_;
  std::deque<Candidate> candidates_;   // of all rounds, in order
  std::vector<Candidate*> held_;       // verified, and waiting until apply.sql is complete
  std::vector<Proposal> rewrites_;     // of the last round, not yet tried
  std::set<Relation> changed_tables_;  // by the last round
  std::vector<NotChecked> not_checked_;
  bool settled_ = false;
  std::optional<Trial> combined_;
};

}  // namespace headroom::trials
