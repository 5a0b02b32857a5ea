#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "model/proposal.h"
#include "model/report.h"
#include "trials/runner/runner.h"

// A store whose runs are scripted, for the tests of the search. An index is known by its one
// column.
namespace headroom::trials::scripted {

using Indexes = std::set<std::string>;
// For one call of each statement, by its SQL. One that is left out did not run.
using Buffers = std::map<std::string, double>;

inline const Relation kTable{"public", "job"};

class World final : public Runner {
 public:
  World();
  ~World() override;

  // The script. One pass of the load calls each statement once.
  std::function<Buffers(const Indexes&)> buffers;
  std::function<std::vector<Proposal>(const Indexes&)> proposals;
  std::function<bool(const Indexes&)> refuses = [](const Indexes&) { return false; };
  Indexes given;             // what the store has at first
  Indexes idle;              // that no statement reads
  Buffers only_observed;     // statements that run when we observe, and in no trial
  bool has_samples = false;  // so that options can be rehearsed
  bool time_follows = true;  // or else every call takes a millisecond
  Sameness sameness;         // of any rewrite
  int interrupt_at = 0;      // the trial run that throws Interrupted
  int runs = 0;              // of trials; each takes a second

  // Runs the search, with that many seconds for it.
  Report tune(int seconds = 1000);
  std::vector<std::string> doubts;  // of the last search

  Store& store_as_given() override { return *store_; }
  const loadgen::Description& load() const override { return load_; }
  ChangeSql render(const Change& change, const Catalog& catalog) const override;
  const Progress& progress() const override { return progress_; }
  Clock::time_point now() const override { return Clock::time_point(std::chrono::seconds(runs)); }

 private:
  std::unique_ptr<Store> store_;
  loadgen::Description load_{.counts_passes = true};
  Progress progress_;
};

Option creating(const std::string& column, const Relation& table = kTable);
// The world then has an index called "rewritten".
Option rewriting(const std::string& statement);
Option dropping(const std::string& index);
// To lower the buffers of `statement`.
Proposal proposal(const std::string& statement, std::vector<Option> options,
                  double load_share = 0.5);

// The SQL of the findings that are in apply.sql, in their order.
std::vector<std::string> applied(const Report& report);
std::vector<std::string> reviewed(const Report& report);
// Throws where there is none.
const Finding& finding_for(const Report& report, std::string_view name);

}  // namespace headroom::trials::scripted
