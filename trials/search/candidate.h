#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "trials/runner/runner.h"
#include "trials/search/verdict.h"

namespace headroom::trials {

// Of small changes that were verified in the same runs.
struct SharedTrial {
  std::size_t size = 0;
  Trial trial;               // of them all
  double share_of_load = 0;  // that those which were verified save between them
};

// A proposal on its way to becoming a finding.
struct Candidate {
  Proposal proposal;
  std::size_t chosen = 0;  // among its options
  Treatment treatment;     // of that option
  std::vector<Sample> after;
  std::optional<Verdict> verdict;
  std::optional<Sameness> sameness;  // of a rewrite that is promising
  std::optional<Curve> curve;
  std::vector<std::string> problems;  // options that could not be built; or why it was not tried
  int round = 1;
  std::set<Relation> tables;     // that its change alters, once it is tried
  bool is_small = false;         // it is tried with others, since alone it could not matter
  bool follows_a_fault = false;  // the store is being changed anyway
  int sharers = 0;               // of those, how many alter its tables, itself included
  std::shared_ptr<SharedTrial> batch;
  std::string left_out_because;         // of both files, though it was verified
  std::string risk;                     // that sends it to review.sql; empty for apply.sql
  std::vector<const Candidate*> needs;  // whose indexes it drops, and its undo builds again

  bool is_verified() const { return verdict && verdict->status == Status::verified; }
  // Verified, and a large enough part of the load to act on. Where the store is being changed
  // anyway, a large gain for its own statements will do.
  bool matters() const;
  // It is all SQL, and can go in apply.sql or review.sql.
  bool is_sql() const;
};

// With its first option chosen, if it has one.
Candidate candidate_for(Proposal proposal, const Runner& runner, const Catalog& catalog);

// Their SQL, one after another.
Treatment together(const std::vector<Candidate*>& candidates);

// On the whole load where the gain is large enough to show there, and else on what they aim at.
Verdict judge_together(const std::vector<Candidate*>& candidates, const std::vector<Sample>& before,
                       const std::vector<Sample>& after);
// Its options change a statement.
bool is_a_rewrite(const Proposal& proposal);
bool is_worth_trying(const Proposal& proposal);
// A sweep with nothing at stake advises no change: its curve backs the answer in its finding.
bool is_only_a_curve(const Proposal& proposal);

// The tables whose pages or indexes the change alters.
std::set<Relation> tables_of(const Change& change, const Catalog& catalog);

bool overlap(const std::set<Relation>& some, const std::set<Relation>& others);

Finding finding_of(const Candidate& candidate);

}  // namespace headroom::trials
