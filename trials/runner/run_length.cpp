#include "trials/runner/run_length.h"

#include <algorithm>

namespace headroom::trials {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestStretch = 15s;  // ends a counted run that a change has made crawl
constexpr double kLongestForBranches = 8;  // seconds
constexpr Duration kLongestLog = 30s;      // that is observed whole

struct Pace {
  double per_second = 0;  // with no idle time
  double rarest_share = 1;
};

Pace pace_of(const Run& run) {
  double busy_ms = 0;
  double passes = 0;
  double rarest = 0;
  for (const Operation& operation : run.operations) {
    if (operation.background) continue;
    const auto ended = static_cast<double>(operation.ok + operation.failed);
    busy_ms += operation.service_ms.sum() + operation.wasted_ms - operation.connecting_ms -
               static_cast<double>(operation.round_trips) * run.client.added_round_trip_ms;
    passes += ended;
    if (operation.weight * ended < 1) continue;  // no draw is waited for: it is made to run
    rarest = rarest == 0 ? ended : std::min(rarest, ended);
  }
  // Clients that were mostly idle would contend once their idle time is skipped.
  const double parallel =
      std::max(1.0, std::min<double>(run.load.mean_busy_connections, run.client.connections));
  return {ratio(1000 * passes * parallel, std::max(busy_ms, 1.0)),
          ratio(std::max(rarest, 1.0), passes)};
}

// At least `wanted` passes where `most_seconds` allows, and otherwise as many as `seconds` gives.
double passes_for(const Pace& pace, double seconds, double wanted, double most_seconds) {
  constexpr double kEnough = 3000;
  constexpr double kFewest = 5;
  const double usual = std::min(pace.per_second * seconds, kEnough);
  return std::max({kFewest, usual, std::min(wanted, pace.per_second * most_seconds)});
}

// How many seconds of the log's statements this store gets through in one.
double speed_against_log(const Run& run) {
  constexpr double kRoundTripMs = 0.15;
  double logged_ms = 0;
  double ms = 0;
  for (const Statement& statement : run.statements) {
    if (!statement.logged) continue;
    const auto calls = static_cast<double>(statement.latency_ms.count());
    logged_ms += calls * (statement.logged->mean_ms.value_or(0) + kRoundTripMs);
    ms += statement.latency_ms.sum() - calls * run.client.added_round_trip_ms;
  }
  return ms > 0 ? std::clamp(logged_ms / ms, 0.01, 4.0) : 1;
}

loadgen::Plan log_trial_plan(TrialKind kind, const loadgen::Description& load,
                             const Run& observed) {
  if (kind == TrialKind::timed) {
    return {.duration = kLongestStretch,
            .fewest_passes = 1,
            .excerpt = load.timed_trial,
            .is_trial = true};
  }
  const double seconds = kind == TrialKind::aged ? 4 : 1.5;
  return {.duration = kLongestStretch,
          .fewest_passes = 1,
          .excerpt = from_seconds(seconds * speed_against_log(observed)),
          .parts = 3,
          .skips_idle_time = true};
}

void keep_from_running_dry(loadgen::Plan& plan, const Run& observed) {
  if (!observed.load.ran_dry_after) return;
  const std::uint64_t most = passes_short_of(*observed.load.ran_dry_after);
  plan.warm_up_passes = std::min(plan.warm_up_passes, most / 2);
  plan.passes = std::min(plan.passes.value_or(most), most - plan.warm_up_passes);
}

}  // namespace

TrialKind kind_of(const Aim& aim) {
  if (!measures_work(aim.metric)) return TrialKind::timed;
  return aim.depends_on_ageing ? TrialKind::aged : TrialKind::counted;
}

std::uint64_t passes_short_of(std::uint64_t dry_after) {
  return std::max<std::uint64_t>(1, dry_after * 8 / 10);
}

std::uint64_t passes_for_branches(const Run& observed) {
  constexpr double kRealShare = 0.02;
  constexpr double kCalls = 6;  // expected, so that a draw seldom gives none
  double passes = 0;
  for (const Operation& operation : observed.operations)
    passes += operation.background ? 0 : static_cast<double>(operation.ok + operation.failed);
  const auto is_drawn = [&](const std::string& name) {
    const Operation* operation = observed.find_operation(name);
    return operation && !operation->background;
  };
  const double total_ms = observed.total_ms();
  double wanted = 0;
  for (const Statement& statement : observed.statements) {
    const double calls = static_cast<double>(statement.calls) * statement.weight;
    if (calls < 1 || statement.total_ms() < kRealShare * total_ms ||
        std::ranges::none_of(statement.operations, is_drawn)) {
      continue;
    }
    // With the same seed, as many passes as were observed make the same draws.
    wanted = std::max(wanted, passes * std::min(1.0, kCalls / calls));
  }
  return static_cast<std::uint64_t>(wanted);
}

loadgen::Plan observation_plan(const loadgen::Description& load, bool is_first) {
  loadgen::Plan plan{.fewest_passes = 1,
                     .sets_flaws_aside = true,
                     .parts = 6,
                     .skips_idle_time = !is_first,
                     .checks_invariants = is_first,
                     .grace = 10s,
                     .catches_plans = true};
  if (load.is_log) {
    plan.excerpt = !is_first ? 6s : load.has_own_length ? *load.length : kLongestLog;
    plan.duration = *plan.excerpt * 3 / 2 + kLongestStretch;
    return plan;
  }
  if (is_first && load.has_own_length) return plan;
  plan.duration = load.counts_passes && !is_first ? 3s : 6s;
  if (!load.counts_passes) plan.warm_up = 1s;
  return plan;
}

loadgen::Plan likeness_plan(const loadgen::Description& load) {
  // A session's first calls read the catalog.
  constexpr std::uint64_t kWarmUpPasses = 20;
  return {.duration = 6s,
          .passes = load.usual_passes,
          .fewest_passes = 1,
          .warm_up_passes = kWarmUpPasses,
          .skips_idle_time = true,
          .grace = 30s};
}

loadgen::Plan trial_plan(TrialKind kind, const loadgen::Description& load, const Run& observed) {
  if (load.is_log) return log_trial_plan(kind, load, observed);
  loadgen::Plan plan{.duration = load.timed_trial, .is_trial = true};
  if (kind != TrialKind::timed) {
    const bool aged = kind == TrialKind::aged;
    plan = {.duration = aged ? 4s : 2500ms,
            .warm_up = aged ? 3s : 0s,
            .parts = 3,
            .skips_idle_time = true};
    if (load.counts_passes) {
      const Pace pace = pace_of(observed);
      const double wanted = std::max(aged ? 500.0 : 50.0, ratio(20, pace.rarest_share));
      plan.duration = kLongestStretch;
      plan.passes = static_cast<std::uint64_t>(passes_for(pace, 0.6, wanted, 2.5));
      const auto affordable = static_cast<std::uint64_t>(pace.per_second * kLongestForBranches);
      plan.passes = std::max(*plan.passes, std::min(passes_for_branches(observed), affordable));
      if (aged) plan.warm_up_passes = static_cast<std::uint64_t>(passes_for(pace, 0.8, 1000, 3));
    }
  }
  plan.fewest_passes = 1;
  plan.checks_invariants = true;
  keep_from_running_dry(plan, observed);
  return plan;
}

loadgen::Plan settling_plan(const loadgen::Description& load, const Run& observed) {
  loadgen::Plan plan{
      .duration = load.counts_passes ? 20s : 30s, .parts = 8, .skips_idle_time = true};
  if (load.is_log) plan.excerpt = plan.duration;
  keep_from_running_dry(plan, observed);
  return plan;
}

}  // namespace headroom::trials
