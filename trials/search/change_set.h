#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "trials/runner/budget.h"
#include "trials/search/candidate.h"

namespace headroom::trials {

// The changes that are headed for apply.sql and then review.sql, in the order to apply them. One
// that it turns away or drops has the reason in Candidate::left_out_because.
class ChangeSet {
 public:
  // `baseline` ran on the store as given.
  ChangeSet(Runner& runner, Budget& budget, const Run& baseline)
      : runner_(runner), budget_(budget), baseline_(baseline) {}

  const std::vector<Candidate*>& members() const { return members_; }
  // The store with every member applied.
  Store& store() { return changed_ ? *changed_ : runner_.store_as_given(); }

  // Takes in those that can be applied beside each other, and returns them. `catalog` is store()'s.
  // Those with a risk must come after all those without.
  std::vector<Candidate*> accept(const std::vector<Candidate*>& verified, const Catalog& catalog);

  // Drops each member that the others do not need, and verifies the rest together. Should that
  // fail, each stays that still helps beside the stronger ones. That is done for apply.sql alone,
  // and then for review.sql on top of it. Returns the trial of apply.sql, where that verifies it.
  std::optional<Trial> settle();

 private:
  using Members = std::vector<Candidate*>;

  Members apply(const Members& verified);
  void supersede(Candidate& newcomer, const Catalog& catalog);
  Members entangled(const Members& among) const;
  std::optional<Trial> settle_file();
  std::optional<Trial> settle(bool timed);
  std::optional<Trial> verify(bool timed, const loadgen::Plan& plan, std::vector<Sample> after);
  std::vector<Sample> prune(const Members& candidates, const loadgen::Plan& plan);
  void keep_what_holds(Members candidates, const loadgen::Plan& plan);
  void leave_out(Candidate* member, std::string because);
  Sample sample_with(const Members& some, const loadgen::Plan& plan);
  Members judged(bool timed) const;

  Runner& runner_;
  Budget& budget_;
  const Run& baseline_;
  std::unique_ptr<Store> changed_;
  Members members_;
  Members settled_;  // while review.sql is settled: those of apply.sql, which every run has
};

}  // namespace headroom::trials
