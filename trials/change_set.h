#pragma once

#include <optional>
#include <vector>

#include "trials/budget.h"
#include "trials/candidate.h"

namespace headroom::trials {

// The changes that are headed for apply.sql, in the order to apply them.
class ChangeSet {
 public:
  // `original` is the store as given, on which `baseline` ran.
  ChangeSet(const Lab& lab, Budget& budget, db::Database& original, const Run& baseline)
      : lab_(lab), budget_(budget), original_(original), baseline_(baseline) {}

  const std::vector<Candidate*>& members() const { return members_; }
  db::Database& original() { return original_; }
  // The store with every member applied.
  db::Database& store() { return changed_ ? *changed_ : original_; }

  // Takes in those that can be applied beside each other, and returns them. `catalog` is store()'s.
  std::vector<Candidate*> accept(const std::vector<Candidate*>& verified, const Catalog& catalog);

  // Drops each member that the others do not need, and verifies the rest together. Should that
  // fail, only the strongest stays. Returns the trial of what is left, if anything is.
  std::optional<Trial> settle();

 private:
  void supersede(Candidate& newcomer, const Catalog& catalog);
  std::optional<Trial> settle(bool timed);
  Sample prune(const std::vector<Candidate*>& suspects, const loadgen::Plan& plan);
  Treatment together(const Candidate* without = nullptr) const;
  std::vector<Candidate*> judged(bool timed) const;

  const Lab& lab_;
  Budget& budget_;
  db::Database& original_;
  const Run& baseline_;
  std::unique_ptr<db::Database> changed_;
  std::vector<Candidate*> members_;
  Candidate* strongest_alone_ = nullptr;  // of those verified on the store as given
};

}  // namespace headroom::trials
