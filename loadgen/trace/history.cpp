#include "loadgen/trace/history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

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

std::uint64_t key_of(const Row& row) { return std::hash<std::string>()(row.job); }

// A task with several rows, as after a requeue, counts once. Ranges with a step are taken not to
// overlap others.
class TaskCount {
 public:
  // In order of `first`.
  void add(std::int64_t first, std::int64_t size, std::int64_t step) {
    const std::int64_t last = first + size - 1;
    if (step > 1) {
      count_ += size;
    } else if (last > counted_to_) {
      count_ += last - std::max(first - 1, counted_to_);
      counted_to_ = last;
    }
  }

  std::int64_t count() const { return count_; }

 private:
  std::int64_t count_ = 0;
  std::int64_t counted_to_ = -1;
};

}  // namespace

void Row::name_after(const JobId& id) {
  job = id.job;
  if (!id.server.empty()) job += '.' + lower_case(id.server);
  tasks = id.tasks;
  is_fallback = id.is_whole_array;
}

void History::add(std::uint64_t line, const Row& row) {
  static const std::vector<TaskRange> only_task(1);
  if (row.is_fallback && fallbacks_.size() < kMaxJobs) {
    fallbacks_.push_back({line, row, std::string(row.owner)});
    return;
  }
  const std::string_view reason = obstacle(row);
  if (row.flaw) {
    add_unreadable(line, *row.flaw);
  } else {
    count_row(line);
    if (!reason.empty()) ++trace_.summary.not_replayable[std::string(reason)];
  }
  ++trace_.summary.row_outcomes[name_of(row.outcome)];
  for (const std::string_view doubt : row.doubts)
    ++doubts_.try_emplace(std::string(doubt), Doubted{0, line}).first->second.rows;

  const std::uint32_t number = job_of(line, row);
  Job& job = jobs_[number];
  job.outcome = worse(job.outcome, row.outcome);
  job.processors = std::max(job.processors, row.processors.value_or(0));
  if (has_submit(row)) job.submit = std::min(*row.submit, job.submit);
  std::int64_t tasks = 0;
  for (const TaskRange& range : row.tasks.empty() ? only_task : row.tasks) {
    tasks += range.size();
    if (tasks > kMaxTasksInJob) {
      input_.fail(line, fmt::format("the job has more than the limit of {}",
                                    format_count(kMaxTasksInJob, "task")));
    }
    add_tasks(number, range, reason.empty());
  }
  ++job.rows;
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

// Of the latest job with that key, or else an empty one.
std::uint32_t& History::slot_of(std::uint64_t key) {
  std::size_t at = key % slots_.size();
  while (slots_[at] != 0 && jobs_[slots_[at] - 1].key != key) at = (at + 1) % slots_.size();
  return slots_[at];
}

std::uint32_t History::job_of(std::uint64_t line, const Row& row) {
  const auto next = static_cast<std::uint32_t>(jobs_.size());
  const std::uint64_t key = key_of(row);
  if (!row.job.empty()) {
    if (2 * jobs_.size() > slots_.size()) {
      for (const std::uint32_t old :
           std::exchange(slots_, std::vector<std::uint32_t>(4 * jobs_.size()))) {
        if (old != 0) slot_of(jobs_[old - 1].key) = old;
      }
    }
    std::uint32_t& slot = slot_of(key);
    if (slot != 0) {
      const double submit = jobs_[slot - 1].submit;
      if (std::isinf(submit) || !has_submit(row) || std::abs(*row.submit - submit) < kReuseSeconds)
        return slot - 1;
    }
    slot = next + 1;
  }
  if (jobs_.size() == kMaxJobs) {
    input_.fail(line, fmt::format("more than the limit of {}; give a shorter period",
                                  format_count(kMaxJobs, "job")));
  }
  const auto next_owner = static_cast<std::uint32_t>(owners_.size());
  const auto owner = owners_.try_emplace(lower_case(row.owner), next_owner).first;
  jobs_.push_back({.key = key, .owner = owner->second});
  return next;
}

// An array's tasks mostly come in order, and then share one piece.
void History::add_tasks(std::uint32_t job, const TaskRange& range, bool is_replayable) {
  const auto size = static_cast<std::uint32_t>(range.size());
  const auto step = static_cast<std::uint32_t>(size > 1 ? range.step : 1);
  if (jobs_[job].rows > 0) {
    Piece& last = pieces_[jobs_[job].last_piece];
    if (last.is_replayable == is_replayable && last.step == 1 && step == 1 &&
        last.first + last.size == range.first && last.size < kMaxTasksInJob) {
      last.size += size;
      return;
    }
  }
  jobs_[job].last_piece = static_cast<std::uint32_t>(pieces_.size());
  pieces_.push_back({range.first, job, size, step, is_replayable});
}

void History::add_fallbacks() {
  for (auto& [line, row, owner] : std::exchange(fallbacks_, {})) {
    row.is_fallback = false;
    row.owner = owner;
    slot_of(key_of(row)) != 0 ? add_step(line) : add(line, row);
  }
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
  if (std::ranges::any_of(pieces_, &Piece::is_replayable)) return;
  std::vector<std::string> reasons;
  if (summary.step_rows > 0) reasons.push_back(format_count(summary.step_rows, "step row"));
  for (const auto& [reason, rows] : summary.not_replayable) {
    reasons.push_back(fmt::format("{} in {}", reason, format_count(rows, "row")));
  }
  input_.fail(first_line_, "no job can be replayed: " + joined(reasons));
}

// Gives each job's replayable tasks, and puts all tasks in the summary.
std::vector<std::int64_t> History::count_tasks() {
  std::ranges::sort(pieces_, {}, [](const Piece& one) { return std::pair(one.job, one.first); });
  std::vector<std::int64_t> replayable_tasks;
  std::vector<double> all_tasks;
  replayable_tasks.reserve(jobs_.size());
  all_tasks.reserve(jobs_.size());
  for (std::uint32_t job = 0; job < jobs_.size(); ++job) {
    TaskCount all;
    TaskCount replayable;
    for (; !pieces_.empty() && pieces_.front().job == job; pieces_.pop_front()) {
      const Piece& piece = pieces_.front();
      all.add(piece.first, piece.size, piece.step);
      if (piece.is_replayable) replayable.add(piece.first, piece.size, piece.step);
    }
    trace_.summary.tasks += all.count();
    all_tasks.push_back(static_cast<double>(all.count()));
    replayable_tasks.push_back(replayable.count());
  }
  add_figures({.tasks = std::move(all_tasks)}, trace_.summary);
  return replayable_tasks;
}

void History::describe_jobs() {
  TraceSummary& summary = trace_.summary;
  summary.jobs = jobs_.size();
  for (const Job& job : jobs_) {
    ++summary.outcomes[name_of(job.outcome)];
    summary.largest_job_rows = std::max<std::uint64_t>(summary.largest_job_rows, job.rows);
  }
  // One list at a time, to spare memory.
  const auto describe = [&](std::vector<double> Samples::*list, auto has_value, auto value_of) {
    Samples samples;
    (samples.*list).reserve(jobs_.size());
    for (const Job& job : jobs_) {
      if (has_value(job)) (samples.*list).push_back(value_of(job));
    }
    add_figures(std::move(samples), summary);
  };
  describe(
      &Samples::submits, [](const Job& job) { return std::isfinite(job.submit); },
      std::mem_fn(&Job::submit));
  describe(
      &Samples::processors, [](const Job& job) { return job.processors > 0; },
      std::mem_fn(&Job::processors));
  describe(
      &Samples::run_seconds, [](const Job& job) { return job.timed_tasks > 0; },
      [](const Job& job) { return ratio(job.run_seconds, job.timed_tasks); });
}

Trace History::finish(std::string_view format) && {
  add_fallbacks();
  refuse_if_useless();
  slots_ = std::vector<std::uint32_t>();
  TraceSummary& summary = trace_.summary;
  summary.file = input_.name();
  summary.format = format;
  describe_jobs();
  const std::vector<std::int64_t> replayable_tasks = count_tasks();
  // A stable sort would take a second copy of half the jobs.
  for (std::uint32_t number = 0; Job & job : jobs_) job.key = number++;
  std::ranges::sort(jobs_, {}, [](const Job& job) { return std::pair(job.submit, job.key); });
  for (; !jobs_.empty(); jobs_.pop_front()) {
    const Job& job = jobs_.front();
    const std::int64_t tasks = replayable_tasks[job.key];
    if (tasks == 0) continue;
    trace_.jobs.push_back({.submit_seconds = job.submit,
                           .run_seconds = ratio(job.run_seconds, job.timed_tasks),
                           .tasks = tasks,
                           .processors = std::max(job.processors, 1),
                           .outcome = job.outcome,
                           .owner = job.owner});
  }
  summary.replayable_jobs = trace_.jobs.size();

  const double first = trace_.jobs.front().submit_seconds;
  for (TraceJob& job : trace_.jobs) job.submit_seconds -= first;
  for (const auto& [doubt, doubted] : doubts_) {
    note(fmt::format("In {}, first on line {}, {}.", format_count(doubted.rows, "row"),
                     doubted.first_line, doubt));
  }
  if (flawed_rows_ > 0) {
    note(fmt::format("The first row that cannot be read is on line {} ({}).", first_flawed_line_,
                     first_flaw_));
  }
  return std::move(trace_);
}

}  // namespace headroom::loadgen::trace
