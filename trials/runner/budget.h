#pragma once

#include <map>

#include "base/units.h"
#include "trials/runner/run_length.h"
#include "trials/runner/runner.h"

namespace headroom::trials {

// The time that the search has left, and what a run of each kind has been costing.
class Budget {
 public:
  Budget(const Runner& runner, Clock::time_point deadline) : runner_(runner), deadline_(deadline) {}

  // Times one run, with its copying and its change.
  template <class Action>
  auto spend(TrialKind kind, const Action& action) {
    const auto start = runner_.now();
    auto result = action();
    Spent& spent = spent_[kind];
    spent = {spent.time + (runner_.now() - start), spent.runs + 1};
    return result;
  }

  // A kind that has not run yet is reckoned from what a counted run costs.
  Duration cost_of(TrialKind kind, std::size_t runs) const {
    const int count = static_cast<int>(runs);
    if (const auto spent = spent_.find(kind); spent != spent_.end()) {
      return spent->second.time * count / spent->second.runs;
    }
    if (kind == TrialKind::counted) return {};
    const Duration counted = cost_of(TrialKind::counted, runs);
    return kind == TrialKind::aged ? counted * 5 / 2 : counted + runner_.load().timed_trial * count;
  }

  bool allows(Duration time) const { return runner_.now() + time + reserved_ < deadline_; }
  // Keeps time back from allows(), in place of any kept before.
  void reserve(Duration time) { reserved_ = time; }

 private:
  struct Spent {
    Duration time{};
    int runs = 0;
  };

  const Runner& runner_;
  Clock::time_point deadline_;
  Duration reserved_{};
  std::map<TrialKind, Spent> spent_;
};

}  // namespace headroom::trials
