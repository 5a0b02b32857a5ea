#include "loadgen/trace/history.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "loadgen/trace/figures.h"
#include "loadgen/trace/limits.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

// Schedulers reuse job numbers. The same number this long after is another job.
constexpr double kReuseSeconds = 90 * 86'400;
constexpr double kLongestRunSeconds = 10 * 365 * 86'400.0;
constexpr double kLatestSubmit = 1e11;

Outcome worse(Outcome one, Outcome other) {
  static constexpr std::array kOrder{Outcome::unknown, Outcome::completed, Outcome::cancelled,
                                     Outcome::timed_out, Outcome::failed};
  return *std::max(std::ranges::find(kOrder, one), std::ranges::find(kOrder, other));
}

bool has_submit(const Row& row) {
  return row.submit && *row.submit >= 0 && *row.submit < kLatestSubmit;
}

// Empty if the row can be replayed.
std::string_view obstacle(const Row& row) {
  if (row.flaw) return row.flaw->reason;
  if (!has_submit(row)) return "no submit time";
  if (!row.finished) return "not finished";
  if (!row.run_seconds) {
    const bool ended_in_the_queue =
        row.outcome == Outcome::cancelled || row.outcome == Outcome::failed;
    return ended_in_the_queue ? "" : "no run time";
  }
  if (*row.run_seconds < 0) return "ends before it starts";
  if (*row.run_seconds > kLongestRunSeconds) return "runs for more than ten years";
  return {};
}

// An array's tasks mostly come in order, and then share one range.
void append(std::vector<TaskRange>& ranges, const TaskRange& range) {
  if (!ranges.empty() && ranges.back().step == 1 && range.step == 1 &&
      ranges.back().last == range.first - 1) {
    ranges.back().last = range.last;
  } else {
    ranges.push_back(range);
  }
}

// A task with several rows, as after a requeue, counts once. Ranges with a step are taken not to
// overlap others.
std::int64_t count_tasks(std::vector<TaskRange>& ranges) {
  std::ranges::sort(ranges, {}, &TaskRange::first);
  std::int64_t count = 0;
  std::int64_t counted_to = -1;
  for (const TaskRange& range : ranges) {
    if (range.step > 1) {
      count += range.size();
    } else if (range.last > counted_to) {
      count += range.last - std::max(range.first - 1, counted_to);
      counted_to = range.last;
    }
  }
  return count;
}

}  // namespace

void History::add(std::uint64_t line, const Row& row) {
  static const std::vector<TaskRange> only_task(1);
  const std::string_view reason = obstacle(row);
  if (row.flaw) {
    add_unreadable(line, *row.flaw);
  } else {
    count_row(line);
    if (!reason.empty()) ++trace_.summary.not_replayable[std::string(reason)];
  }
  ++trace_.summary.row_outcomes[name_of(row.outcome)];

  Job& job = job_of(line, row);
  ++job.rows;
  job.outcome = worse(job.outcome, row.outcome);
  job.processors = std::max(job.processors, row.processors.value_or(0));
  if (has_submit(row)) job.submit = std::min(*row.submit, job.submit.value_or(*row.submit));
  std::int64_t tasks = 0;
  for (const TaskRange& range : row.tasks.empty() ? only_task : row.tasks) {
    append(reason.empty() ? job.replayable : job.not_replayable, range);
    tasks += range.size();
  }
  if (tasks > kMaxTasksInJob) {
    input_.fail(line, fmt::format("the job has more than the limit of {}",
                                  format_count(kMaxTasksInJob, "task")));
  }
  if (reason.empty() && row.run_seconds) {
    job.run_seconds += *row.run_seconds * static_cast<double>(tasks);
    job.timed_tasks += tasks;
  }
}

void History::add_step(std::uint64_t line) {
  count_row(line);
  ++trace_.summary.step_rows;
}

void History::add_unreadable(std::uint64_t line, Flaw flaw) {
  count_row(line);
  ++trace_.summary.not_replayable[std::string(flaw.reason)];
  if (flawed_rows_++ > 0) return;
  first_flawed_line_ = line;
  first_flaw_ = fmt::format("{}: {}", flaw.reason, shown(flaw.value));
}

void History::count_row(std::uint64_t line) {
  if (first_line_ == 0) first_line_ = line;
  if (++trace_.summary.rows <= kMaxRows) return;
  input_.fail(line, fmt::format("more than the limit of {}; give a shorter period",
                                format_count(kMaxRows, "row")));
}

History::Job& History::job_of(std::uint64_t line, const Row& row) {
  if (!row.job.empty()) {
    const auto [entry, is_new] = job_numbers_.try_emplace(row.job, jobs_.size());
    if (!is_new) {
      Job& job = jobs_[entry->second];
      if (!job.submit || !has_submit(row)) return job;
      if (std::abs(*row.submit - *job.submit) < kReuseSeconds) return job;
      entry->second = jobs_.size();
    }
  }
  if (jobs_.size() == kMaxJobs) {
    input_.fail(line, fmt::format("more than the limit of {}; give a shorter period",
                                  format_count(kMaxJobs, "job")));
  }
  const auto next_owner = static_cast<std::uint32_t>(owners_.size());
  const auto owner = owners_.try_emplace(lower_case(row.owner), next_owner).first;
  return jobs_.emplace_back(Job{.owner = owner->second});
}

void History::refuse_if_useless() const {
  const TraceSummary& summary = trace_.summary;
  if (summary.rows == 0) {
    input_.fail(input_.sample().back().number, "the file has no rows of jobs below its header");
  }
  if (flawed_rows_ * 2 > summary.rows - summary.step_rows) {
    input_.fail(first_flawed_line_,
                fmt::format("{}. {} of {} cannot be read as a job history", first_flaw_,
                            format_number(static_cast<double>(flawed_rows_)),
                            format_count(summary.rows, "row")));
  }
  if (std::ranges::any_of(jobs_, [](const Job& job) { return !job.replayable.empty(); })) return;
  std::vector<std::string> reasons;
  if (summary.step_rows > 0) reasons.push_back(format_count(summary.step_rows, "step row"));
  for (const auto& [reason, rows] : summary.not_replayable) {
    reasons.push_back(fmt::format("{} in {}", reason, format_count(rows, "row")));
  }
  input_.fail(first_line_, "no job can be replayed: " + joined(reasons));
}

Trace History::finish(std::string_view format) && {
  refuse_if_useless();
  job_numbers_ = {};
  TraceSummary& summary = trace_.summary;
  summary.file = input_.name();
  summary.format = format;
  summary.jobs = jobs_.size();

  Samples samples;
  for (; !jobs_.empty(); jobs_.pop_front()) {
    Job& job = jobs_.front();
    const std::int64_t replayable = count_tasks(job.replayable);
    job.not_replayable.insert(job.not_replayable.end(), job.replayable.begin(),
                              job.replayable.end());
    const std::int64_t tasks = count_tasks(job.not_replayable);
    const double run_seconds = ratio(job.run_seconds, job.timed_tasks);
    summary.tasks += tasks;
    ++summary.outcomes[name_of(job.outcome)];
    summary.largest_job_rows = std::max<std::uint64_t>(summary.largest_job_rows, job.rows);
    samples.tasks.push_back(static_cast<double>(tasks));
    if (job.submit) samples.submits.push_back(*job.submit);
    if (job.processors > 0) samples.processors.push_back(job.processors);
    if (job.timed_tasks > 0) samples.run_seconds.push_back(run_seconds);
    if (replayable == 0) continue;
    trace_.jobs.push_back({.submit_seconds = *job.submit,
                           .run_seconds = run_seconds,
                           .tasks = replayable,
                           .processors = std::max(job.processors, 1),
                           .outcome = job.outcome,
                           .owner = job.owner});
  }
  summary.replayable_jobs = trace_.jobs.size();
  add_figures(std::move(samples), summary);

  std::ranges::stable_sort(trace_.jobs, {}, &TraceJob::submit_seconds);
  const double first = trace_.jobs.front().submit_seconds;
  for (TraceJob& job : trace_.jobs) job.submit_seconds -= first;
  if (flawed_rows_ > 0) {
    note(fmt::format("The first row that cannot be read is on line {} ({}).", first_flawed_line_,
                     first_flaw_));
  }
  return std::move(trace_);
}

}  // namespace headroom::loadgen::trace
