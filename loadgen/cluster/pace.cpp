#include "loadgen/cluster/pace.h"

#include <algorithm>

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

// A run of a few seconds has to settle, so tasks end soon after they start.
constexpr Duration kLongestTask = 100ms;
constexpr double kOccupancy = 0.25;  // of the slots, by tasks that are running
constexpr std::int64_t kFewestSlots = 128;

}  // namespace

void make_steady(Scenario& scenario, double rate) {
  scenario.steady_rate = rate;
  if (scenario.pipelines > 0 && scenario.jobs_per_second == 0) {
    scenario.tasks_per_job = static_cast<double>(scenario.stage_tasks);
    scenario.skew = scenario.dependency_rate = scenario.cancel_rate = 0;
  }
  if (scenario.user_wait == "turn-around") scenario.user_wait = "validation";
  scenario.pipelines = scenario.wide_tasks = 0;

  const std::int64_t slots = std::max(kFewestSlots, 4 * scenario.pool_size);
  scenario.slots = std::max(scenario.slots, (slots + scenario.nodes - 1) / scenario.nodes);
  const Duration fills_slots = from_seconds(ratio(scenario.nodes * scenario.slots, rate));
  scenario.task_time =
      std::min({scenario.task_time, kLongestTask, scaled(fills_slots, kOccupancy)});
  scenario.phases = {{.name = "warm-up", .duration = scenario.warm_up(), .measured = false},
                     {.name = "steady", .duration = scenario.measured_length()}};
}

Pace::Pace(const Scenario& scenario, int ranks)
    : rate_(*scenario.steady_rate / ranks),
      lead_(static_cast<std::int64_t>(scenario.tasks_per_job) * (scenario.pool_size + 2)) {}

Duration Pace::next_turn() const {
  if (!flat_out()) return from_seconds(ratio(taken_, rate_));
  return taken_ < validated_ ? Duration() : Duration::max();
}

Duration Pace::take_turn(Duration now) {
  const Duration waited = flat_out() ? Duration() : now - next_turn();
  ++taken_;
  return waited;
}

std::int64_t Pace::turns_overdue(Duration now) const {
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(to_seconds(now) * rate_) - taken_);
}

}  // namespace headroom::loadgen
