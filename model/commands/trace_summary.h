#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace headroom {

struct Spread {
  double mean = 0;
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
  double max = 0;
};

// A scheduler's job history in figures. What the file does not tell is empty.
struct TraceSummary {
  std::string file;
  std::string format;      // as --trace-format names it
  std::uint64_t rows = 0;  // of data, steps and unreadable ones included
  std::uint64_t step_rows = 0;
  // An array job is one job; step rows are neither. Jobs that cannot be replayed count too.
  std::uint64_t jobs = 0;
  std::uint64_t tasks = 0;
  std::uint64_t replayable_jobs = 0;
  std::map<std::string, std::uint64_t> not_replayable;  // rows, by reason
  std::vector<std::string> notes;  // what the reader had to assume, in sentences for the user
  // By "completed", "failed", "cancelled", "timeout" or "unknown". A job takes its worst row's.
  std::map<std::string, std::uint64_t> outcomes;      // jobs
  std::map<std::string, std::uint64_t> row_outcomes;  // rows, without steps
  std::uint64_t largest_job_rows = 0;                 // without steps

  // Seconds, as the file counts them: since 1970 where `calendar_times`, else from its own start.
  std::optional<double> first_submit;
  std::optional<double> last_submit;
  bool calendar_times = false;
  std::optional<double> jobs_per_second;
  std::optional<double> gap_variation;  // coefficient of variation; 1 for Poisson arrivals
  std::uint64_t peak_jobs_in_a_second = 0;
  std::uint64_t peak_jobs_in_a_minute = 0;
  std::vector<std::uint64_t> arrivals;  // jobs in equal slices of the span, at most 200

  std::optional<Spread> tasks_per_job;
  std::optional<Spread> processors;
  std::optional<Spread> run_seconds;
  std::uint64_t edges = 0;  // dependencies between tasks
  std::uint64_t depth = 0;  // tasks on the longest chain
};

}  // namespace headroom
