#include "loadgen/cluster/fate.h"

#include <cmath>

#include <boost/random/linear_congruential.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>

namespace headroom::loadgen {
namespace {

// The finaliser of SplitMix64: neighbouring inputs give unrelated outputs.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

Fate replayed_fate(const Reply& claim, const TraceJob& job, double speed) {
  const auto task = static_cast<std::size_t>(claim.task);
  const double seconds = task < job.task_seconds.size() ? job.task_seconds[task] : job.run_seconds;
  const bool job_fails = job.outcome == Outcome::failed || job.outcome == Outcome::timed_out;
  const bool is_last = claim.task == job.tasks - 1;
  return {from_seconds(seconds / speed),
          job_fails && is_last ? TaskEnd::failed : TaskEnd::finished};
}

}  // namespace

Fate fate_of(const Reply& claim, const Scenario& scenario, const TraceJob* recorded, double speed,
             std::uint64_t seed) {
  if (recorded && scenario.steady_rate) {
    return {scenario.task_time, replayed_fate(claim, *recorded, speed).end};
  }
  if (recorded) return replayed_fate(claim, *recorded, speed);
  const std::uint64_t key = mixed(mixed(mixed(seed + claim.job) + claim.task) + claim.attempt);
  boost::random::rand48 random(static_cast<std::uint32_t>(key));
  const double sigma = scenario.task_time_skew;
  const double factor =
      std::exp(boost::random::normal_distribution<>(-sigma * sigma / 2, sigma)(random));
  Fate fate{.run_time = scaled(scenario.task_time, std::min(factor, 1000.0))};
  if (boost::random::uniform_01<>()(random) < scenario.failure_rate) {
    fate.end = claim.attempt < scenario.task_retries ? TaskEnd::failed_for_now : TaskEnd::failed;
  }
  return fate;
}

}  // namespace headroom::loadgen
