#include "trials/capacity/objective.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "advisors/bottleneck/bottleneck.h"
#include "advisors/bottleneck/signs.h"
#include "base/error.h"
#include "base/units.h"

namespace headroom::trials {
namespace {

constexpr const char* kDefaultLatency = "load.p99<1s";
constexpr double kMostFailures = 0.001;  // of the operations
// The most that the backlog's floor may rise in a run that keeps up.
constexpr double kMostGrowth = 0.02;  // of the operations that come due
// Between these multiples of its limit, a figure could have fallen on the other side by chance.
constexpr double kNearBelow = 0.6;
constexpr double kNearAbove = 2;
// A moment's stall leaves several times the backlog that we allow.
constexpr double kNearAboveForGrowth = 7;

bool is_about_time(const Threshold& threshold) {
  const std::string& metric = threshold.metric;
  return metric == "mean" || metric == "max" || (metric.starts_with('p') && metric != "per_second");
}

// Collects how a run did on each part of the objective.
struct Findings {
  std::vector<std::string> misses;
  bool has_near_one = false;
  bool has_clear_miss = false;

  void add(bool passed, bool is_near, std::string miss) {
    has_near_one |= is_near;
    has_clear_miss |= !passed && !is_near;
    if (!passed) misses.push_back(std::move(miss));
  }
  void add(double figure, double limit, double near_above, std::string miss) {
    add(figure <= limit, figure > kNearBelow * limit && figure < near_above * limit,
        std::move(miss));
  }
};

void add_threshold(const Threshold& threshold, const Run& run, Findings& findings) {
  const auto passes_at = [&](double factor) {
    Threshold moved = threshold;
    moved.limit *= factor;
    return check(moved, run).passed;
  };
  const ThresholdResult result = check(threshold, run);
  findings.add(result.passed, passes_at(kNearAbove) && !passes_at(kNearBelow),
               fmt::format("{} ({})", threshold.text, result.measured));
}

std::uint64_t foreground(const Run& run, std::uint64_t (*count)(const Operation&)) {
  std::uint64_t sum = 0;
  for (const Operation& operation : run.operations) {
    sum += operation.background ? 0 : count(operation);
  }
  return sum;
}

void add_failures(const Run& run, Findings& findings) {
  const std::uint64_t all = foreground(run, [](const Operation& one) { return one.scheduled; });
  const std::uint64_t bad = foreground(
      run, [](const Operation& one) { return std::max(one.failed, timeouts_in(one.errors)); });
  findings.add(ratio(bad, all), kMostFailures, kNearAbove,
               fmt::format("{} of {} operations failed or timed out", bad, all));
}

// Compares the least backlog of the run's first third with that of its last, since a burst or a
// stall raises the backlog for a moment, and only overload raises its floor.
void add_backlog(const Run& run, Findings& findings) {
  constexpr std::size_t kFewestTicks = 6;
  const Load& load = run.load;
  const auto first = std::ranges::find_if(load.timeline, [&](const Tick& tick) {
    return tick.at_seconds > load.timeline.back().at_seconds - load.seconds;
  });
  const std::span<const Tick> ticks(first, load.timeline.end());
  auto growth =
      static_cast<double>(foreground(run, [](const Operation& one) { return one.skipped; }));
  double seconds = load.seconds;
  if (ticks.size() >= kFewestTicks) {
    const auto early = ticks.first(ticks.size() / 3);
    const auto late = ticks.last(ticks.size() / 3);
    const auto floor = [](std::span<const Tick> third) {
      return static_cast<double>(std::ranges::min(third, {}, &Tick::backlog).backlog);
    };
    growth = floor(late) - floor(early);
    seconds = late.front().at_seconds - early.front().at_seconds;
  }
  const double allowed = kMostGrowth * load.per_second * seconds + run.client.connections;
  findings.add(growth, allowed, kNearAboveForGrowth,
               fmt::format("the backlog grew by {} operations a second",
                           format_number(ratio(growth, seconds))));
}

}  // namespace

double delivered_by(const Run& run) {
  const Load& load = run.load;
  return load.tasks_finished ? ratio(*load.tasks_finished, load.seconds) : load.per_second;
}

Objective::Objective(std::vector<Threshold> thresholds) : thresholds_(std::move(thresholds)) {
  for (const Threshold& threshold : thresholds_) {
    if (!threshold.is_upper || threshold.metric == "ok" || threshold.metric == "per_second") {
      throw InputError(fmt::format(
          "--threshold '{}': an objective puts an upper limit on a time or on failures, such as "
          "'load.p99<50ms'. The rate is what capacity finds.",
          threshold.text));
    }
    limits_failures_ &= is_about_time(threshold) || threshold.metric == "skipped";
  }
  if (std::ranges::none_of(thresholds_, is_about_time)) {
    thresholds_.push_back(parse_threshold(kDefaultLatency, {}, {}));
  }
}

std::vector<std::string> Objective::words() const {
  std::vector<std::string> words;
  words.reserve(thresholds_.size() + 2);
  for (const Threshold& threshold : thresholds_) words.push_back(threshold.text);
  if (limits_failures_) {
    words.push_back(fmt::format("at most {} fail or time out", format_share(kMostFailures)));
  }
  words.emplace_back("no growing backlog");
  return words;
}

RateRun Objective::judge(const Run& run, double rate) const {
  RateRun result{.rate = rate,
                 .delivered = delivered_by(run),
                 .seconds = run.load.seconds,
                 .waited_for = advisors::find_bottleneck(run).limit};
  Histogram latency_ms;
  for (const Operation& operation : run.operations) {
    if (!operation.background) latency_ms.merge(operation.latency_ms);
  }
  if (!latency_ms.empty()) {
    result.p50_ms = latency_ms.quantile(0.5);
    result.p99_ms = latency_ms.quantile(0.99);
  }
  if (const auto cores = advisors::signs_of(run).cores) result.server_cores = cores->server;

  Findings findings;
  for (const Threshold& threshold : thresholds_) add_threshold(threshold, run, findings);
  if (limits_failures_) add_failures(run, findings);
  add_backlog(run, findings);
  for (const UserWait& wait : run.user_waits) {
    if (!wait.objective_ms || wait.ms.empty()) continue;
    findings.add(wait.ms.quantile(0.95), *wait.objective_ms, kNearAbove,
                 fmt::format("the scenario's {}.p95<{} ({})", wait.name,
                             format_ms(*wait.objective_ms), format_ms(wait.ms.quantile(0.95))));
  }
  // Work that was stuck before measuring began leaves no growth to see.
  findings.add((rate / 2 - result.delivered) * result.seconds <= run.client.connections, false,
               fmt::format("only {} a second got done", format_number(result.delivered)));
  result.misses = std::move(findings.misses);
  result.near_the_line = findings.has_near_one && !findings.has_clear_miss;
  return result;
}

}  // namespace headroom::trials
