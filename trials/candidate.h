#pragma once

#include <optional>
#include <set>
#include <string>

#include "db/engine.h"
#include "trials/lab.h"
#include "trials/verdict.h"

namespace headroom::trials {

// A proposal on its way to becoming a finding.
struct Candidate {
  Proposal proposal;
  std::size_t chosen = 0;  // among its options
  Treatment treatment;     // of that option
  std::vector<Sample> after;
  std::optional<Verdict> verdict;
  std::optional<Curve> curve;
  std::vector<std::string> problems;  // options that could not be built; or why it was not tried

  bool is_verified() const { return verdict && verdict->status == Status::verified; }
  // Verified, and a large enough part of the load to act on.
  bool matters() const;
  // It is all SQL, and can go in apply.sql.
  bool is_sql() const;
};

// With its first option chosen, if it has one.
Candidate candidate_for(Proposal proposal, const db::Engine& engine, const Catalog& catalog);
bool is_worth_trying(const Proposal& proposal);
// A sweep with nothing at stake advises no change: its curve backs the answer in its finding.
bool is_only_a_curve(const Proposal& proposal);

// The tables whose pages or indexes the change alters.
std::set<Relation> tables_of(const Change& change, const Catalog& catalog);

Finding finding_of(const Candidate& candidate);

}  // namespace headroom::trials
