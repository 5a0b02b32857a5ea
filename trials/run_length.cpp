#include "trials/run_length.h"

#include <algorithm>

namespace headroom::trials {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestStretch = 15s;  // ends a counted run that a change has made crawl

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
    rarest = rarest == 0 ? ended : std::min(rarest, ended);
  }
  // Clients that were mostly idle would contend once they are hurried.
  const double parallel =
      std::clamp(run.load.mean_busy_connections, 1.0, 1.0 * run.client.connections);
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

void keep_from_running_dry(loadgen::Plan& plan, const Run& observed) {
  if (!observed.load.ran_dry_after) return;
  const std::uint64_t most = passes_short_of(*observed.load.ran_dry_after);
  plan.warm_up_passes = std::min(plan.warm_up_passes, most / 2);
  plan.passes = std::min(plan.passes.value_or(most), most - plan.warm_up_passes);
}

}  // namespace

TrialKind kind_of(const Aim& aim) {
  if (aim.metric != Metric::buffers) return TrialKind::timed;
  return aim.depends_on_ageing ? TrialKind::aged : TrialKind::counted;
}

std::uint64_t passes_short_of(std::uint64_t dry_after) {
  return std::max<std::uint64_t>(1, dry_after * 8 / 10);
}

loadgen::Plan observation_plan(const loadgen::Description& load, bool is_first) {
  loadgen::Plan plan{.parts = 6, .hurried = !is_first, .checks_invariants = is_first, .grace = 10s};
  if (is_first && load.has_own_length) return plan;
  plan.duration = load.counts_passes && !is_first ? 4s : 6s;
  if (!load.counts_passes) plan.warm_up = 1s;
  return plan;
}

loadgen::Plan trial_plan(TrialKind kind, const loadgen::Description& load, const Run& observed) {
  loadgen::Plan plan{.duration = load.timed_trial, .is_trial = true};
  if (kind != TrialKind::timed) {
    const bool aged = kind == TrialKind::aged;
    plan = {.duration = aged ? 4s : 2500ms, .warm_up = aged ? 3s : 0s, .parts = 3, .hurried = true};
    if (load.counts_passes) {
      const Pace pace = pace_of(observed);
      const double wanted = std::max(aged ? 500.0 : 50.0, ratio(20, pace.rarest_share));
      plan.duration = kLongestStretch;
      plan.passes = static_cast<std::uint64_t>(passes_for(pace, 0.6, wanted, 2.5));
      if (aged) plan.warm_up_passes = static_cast<std::uint64_t>(passes_for(pace, 0.8, 1000, 3));
    }
  }
  plan.checks_invariants = true;
  keep_from_running_dry(plan, observed);
  return plan;
}

loadgen::Plan settling_plan(const loadgen::Description& load, const Run& observed) {
  loadgen::Plan plan{.duration = load.counts_passes ? 20s : 30s, .parts = 8, .hurried = true};
  keep_from_running_dry(plan, observed);
  return plan;
}

}  // namespace headroom::trials
