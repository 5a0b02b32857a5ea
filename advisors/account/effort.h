#pragma once

#include <optional>
#include <string>

#include "model/run.h"

// What one call of a statement does, beside what its result could explain.
namespace headroom::advisors {

// From an executed plan, scaled to the average call.
struct PlanEffort {
  double rows_handled = 0;  // read by its scans, or met by its busiest step if that is more
  double rows_summed = 0;   // given to sums, counts and the like
  double rows_written = 0;
  std::optional<double> ms;
};

struct Effort {
  double buffers = 0;
  double rows = 0;  // returned or changed
  double ms = 0;    // mean
  // The least of the mean, the median and the plan's own time. Neither a wait for a lock nor a busy
  // machine raises all three.
  double undisturbed_ms = 0;
  std::optional<PlanEffort> plan;  // empty where no plan is typical of the calls
};

Effort effort_of(const Statement& statement);

double weighted_calls(const Statement& statement);
double transactions_in(const Run& run);
// So many calls are few beside the run's transactions.
bool are_few(double calls, const Run& run);
// It has few calls, runs in the background, or keeps next to nothing of a processor busy.
bool is_rare(const Statement& statement, const Run& run);
// It is rare, and adds up the rows that it reads. Nothing is wrong with that, however many they
// are.
bool is_rare_roll_up(const Statement& statement, const Run& run);

// It was slow in the replayed log, and on this store is nothing like that.
bool is_far_slower_in_log(const Statement& statement);

// The most that a call may take and still be in proportion.
struct Allowance {
  static constexpr double kFreeRows = 1000;

  double buffers = 0;
  double rows_handled = 0;
  double ms = 0;
  // The part of those that any call has, whatever its result.
  double free_buffers = 0;
  double free_ms = 0;
};

// `rows_needed` are those that it returns or changes, with those that it rightly adds up.
Allowance allowance_for(const Statement& statement, const Effort& effort, double rows_needed,
                        const Run& run);

// The step of a plan that does the most work.
struct BusiestStep {
  std::string name;  // "Seq Scan on job"
  std::string work;  // "handles 60,000 rows and 1,500 buffers, and throws 99% of the rows away"
};

// Empty where the plan has no figures.
std::optional<BusiestStep> busiest_step(const PlanNode& plan, const Server& server);

}  // namespace headroom::advisors
