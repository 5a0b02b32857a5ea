#include "loadgen/cluster/arrivals.h"

#include <algorithm>
#include <cmath>

#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

constexpr int kOwners = 97;
constexpr int kPriorities = 3;
constexpr double kLargestJob = 1e6;
// A larger array would be the only job of a short run.
constexpr std::int32_t kLargestSteadyArray = 1000;

// What a small server keeps up with, so that a replay shows the history's bursts and not overload.
constexpr double kReplayedTasksPerSecond = 250;
constexpr Duration kShortestReplay = 10s;
constexpr Duration kLongestReplay = 40s;
constexpr double kTail = 0.05;  // of a replay, left for the last jobs to run

}  // namespace

Replay fit_replay(std::shared_ptr<const Trace> trace, Scenario& scenario,
                  std::optional<Duration> length) {
  double tasks = 0;
  double longest_run = 0;
  for (const TraceJob& job : trace->jobs) {
    tasks += static_cast<double>(job.tasks);
    longest_run = std::max(longest_run, job.run_seconds);
  }
  const double chain = static_cast<double>(std::max<std::uint64_t>(1, trace->summary.depth));
  const double history = std::max({trace->jobs.back().submit_seconds, longest_run * chain, 1.0});
  const double needed =
      scenario.trace_speed > 0 ? history / scenario.trace_speed : tasks / kReplayedTasksPerSecond;
  const double usual = std::clamp(needed, to_seconds(kShortestReplay), to_seconds(kLongestReplay));
  const double playing = length ? to_seconds(*length) * (1 - kTail) : usual;
  scenario.phases = {{.name = "replay", .duration = from_seconds(playing / (1 - kTail))}};

  Replay replay{.speed = scenario.trace_speed > 0 ? scenario.trace_speed
                                                  : history / std::max(playing, needed)};
  replay.jobs = std::ranges::count_if(trace->jobs, [&](const TraceJob& job) {
    return job.submit_seconds / replay.speed < to_seconds(scenario.measured_length());
  });
  replay.trace = std::move(trace);
  return replay;
}

Arrivals::Arrivals(const Scenario& scenario, const Replay* replay, std::uint64_t seed)
    : scenario_(scenario),
      replay_(replay),
      random_(static_cast<std::uint32_t>(seed * 2654435761U + 17)),
      end_of_phases_(scenario.warm_up() + scenario.measured_length()) {}

// Draws a gap at a rate of one, and spends it at the rate of each moment that it spans.
bool Arrivals::advance() {
  constexpr Duration kStep = 50ms;
  const double spread = scenario_.burstiness * scenario_.burstiness;
  double gap = spread > 0 ? boost::random::gamma_distribution<>(1 / spread, spread)(random_) : 1;
  while (scenario_.jobs_per_second > 0) {
    const double rate = scenario_.jobs_per_second * scenario_.rate_at(now_);
    const bool is_steady = now_ >= end_of_phases_;
    if (is_steady && (rate == 0 || gap / rate > 1e8)) break;
    if (is_steady || gap < rate * to_seconds(kStep)) {
      now_ += from_seconds(gap / rate);
      return true;
    }
    gap -= rate * to_seconds(kStep);
    now_ += kStep;
  }
  return false;
}

std::optional<JobSpec> Arrivals::next() {
  if (scenario_.steady_rate) return next_steady();
  if (replay_) return next_replayed();
  return advance() ? std::optional(drawn()) : std::nullopt;
}

// The gap after a job is in proportion to its size, so that tasks arrive at an even rate. A
// history gives its jobs in random order, so that a short run sees a fair sample.
JobSpec Arrivals::next_steady() {
  JobSpec job =
      replay_ ? replayed(replay_->trace->jobs[random_() % replay_->trace->jobs.size()]) : drawn();
  if (job.recorded && job.edges.empty()) job.tasks = std::min(job.tasks, kLargestSteadyArray);
  if (job.recorded && job.cancel_after) job.cancel_after = scenario_.task_time / 2;
  job.at = now_;
  now_ += from_seconds(ratio(job.tasks, *scenario_.steady_rate));
  return job;
}

JobSpec Arrivals::drawn() {
  const auto uniform = [&] { return boost::random::uniform_01<>()(random_); };
  // One task, and a log-normal number more: the mean is as set, whatever the skew.
  const double sigma = scenario_.skew;
  const double factor =
      std::exp(boost::random::normal_distribution<>(-sigma * sigma / 2, sigma)(random_));
  const double size = 1 + (scenario_.tasks_per_job - 1) * factor + uniform();
  const double rank = uniform();
  JobSpec job{.at = now_,
              .tasks = static_cast<std::int32_t>(std::min(size, kLargestJob)),
              .owner = static_cast<std::int32_t>(rank * rank * kOwners),
              .priority = static_cast<std::int32_t>(uniform() * kPriorities)};
  if (uniform() < scenario_.dependency_rate && job.tasks >= 3) {
    const std::int32_t last = job.tasks - 1;
    job.edges = {{last, last - 2}, {last, last - 1}};
  }
  if (uniform() < scenario_.cancel_rate) job.cancel_after = scaled(scenario_.task_time, uniform());
  return job;
}

std::optional<JobSpec> Arrivals::next_replayed() {
  if (replayed_ == replay_->jobs) return std::nullopt;
  return replayed(replay_->trace->jobs[replayed_++]);
}

JobSpec Arrivals::replayed(const TraceJob& recorded) const {
  JobSpec job{
      .at = from_seconds(recorded.submit_seconds / replay_->speed),
      .tasks = static_cast<std::int32_t>(std::min<std::int64_t>(recorded.tasks, 100'000'000)),
      .owner = static_cast<std::int32_t>(recorded.owner),
      .priority = kPriorities,  // ahead of the backlog
      .edges = recorded.edges,
      .recorded = &recorded};
  if (recorded.outcome == Outcome::cancelled) {
    job.cancel_after = from_seconds(recorded.run_seconds / replay_->speed / 2);
  }
  return job;
}

}  // namespace headroom::loadgen
