#pragma once

#include <cstdint>

#include "loadgen/scenario/scenario.h"

namespace headroom::loadgen {

// The scenario at a steady `rate` of tasks a second, or flat out where that is 0. Tasks are made
// short and slots many, so that only the store can hold the rate back. Stages arrive as jobs.
void make_steady(Scenario& scenario, double rate);

// Says when a task may start in a steady load. Tasks start as fast as they are submitted and no
// faster, so a standing backlog stays as it is, and with it the cost of a claim.
class Pace {
 public:
  // For one of `ranks` that share the load.
  Pace(const Scenario& scenario, int ranks);

  bool flat_out() const { return rate_ == 0; }
  // May have passed. Duration::max() where only a validated task can bring another turn.
  Duration next_turn() const;
  // Returns how long the turn had been waiting.
  Duration take_turn(Duration now);
  std::int64_t turns_overdue(Duration now) const;

  // Flat out, a few jobs are always on their way, and each validated task earns a turn.
  bool wants_job() const { return flat_out() && submitted_ - taken_ < lead_; }
  void note_submitted(std::int64_t tasks) { submitted_ += tasks; }
  void note_validated(std::int64_t tasks) { validated_ += tasks; }

 private:
  double rate_;
  std::int64_t lead_;
  std::int64_t submitted_ = 0;
  std::int64_t validated_ = 0;
  std::int64_t taken_ = 0;
};

}  // namespace headroom::loadgen
