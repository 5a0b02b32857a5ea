#include <algorithm>
#include <utility>

#include "loadgen/cluster/cluster.h"

// What a Cluster does only under a Pace.
namespace headroom::loadgen {

// Flat out, more tasks under way than connections would only queue ahead of the validator.
void Cluster::stand_by() {
  pace_.emplace(scenario_, share_.ranks);
  const std::int64_t slots = pace_->flat_out() ? scenario_.pool_size : std::ssize(slots_);
  for (std::int32_t slot = 0; slot < std::min(slots, std::ssize(slots_)); ++slot) {
    idle_slots_.push_back(slot);
  }
}

void Cluster::keep_pace(Duration now) {
  for (; !idle_slots_.empty() && pace_->next_turn() <= now; idle_slots_.pop_back()) {
    const Duration late = pace_->take_turn(now);
    // The wait for its turn is our doing, so it is no part of the slot's gap.
    Slot& slot = slots_[idle_slots_.back()];
    if (slot.reporting) slot.empty_since = now - *std::exchange(slot.reporting, std::nullopt);
    claim(idle_slots_.back(), now, false, late);
  }
  while (pace_->wants_job()) {
    JobSpec spec = *arrivals_.next();
    spec.at = now;
    pace_->note_submitted(spec.tasks);
    admit({.spec = std::move(spec)});
  }
}

void Cluster::await_turn(std::int32_t slot, Duration now) {
  Slot& state = slots_[slot];
  state.reporting = now - std::exchange(state.empty_since, std::nullopt).value_or(now);
  idle_slots_.push_back(slot);
}

std::uint64_t Cluster::operations_held_back(Duration now) const {
  if (!pace_ || pace_->flat_out()) return 0;
  std::int64_t tasks = pace_->turns_overdue(now);
  for (const auto& [id, job] : jobs_) {
    if (job.waiting_since && !job.is_giant) tasks += job.spec.tasks - job.validated;
  }
  return 2 * tasks;  // a claim and a finish
}

}  // namespace headroom::loadgen
