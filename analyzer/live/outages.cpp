#include "analyzer/live/outages.h"

#include <algorithm>
#include <utility>

namespace headroom::analyzer {

Outage& Outages::begin(double at) {
  constexpr std::size_t kMost = 100;
  if (outages_.size() == kMost) outages_.erase(outages_.begin());
  return outages_.emplace_back(Outage{.at_seconds = at});
}

void Outages::note_failure(double asked_at, double now, std::string error) {
  if (failures_++ == 0) begin(asked_at).error = std::move(error);
  outages_.back().goes_on = true;
  outages_.back().seconds = now - outages_.back().at_seconds;
}

void Outages::note_answer(double asked_at, double now) {
  constexpr double kLongSilence = 5;
  const int failures = std::exchange(failures_, 0);
  if (failures == 0 && now - asked_at < kLongSilence) return;
  Outage& outage = failures == 0 ? begin(asked_at) : outages_.back();
  outage.goes_on = false;
  outage.seconds = now - outage.at_seconds;
  // One quick failure may be our own connection's.
  if (failures == 1 && outage.seconds < 1) outages_.pop_back();
}

bool Outages::note_uptime(double now, std::optional<double> uptime_seconds) {
  constexpr double kRounding = 1;
  if (!uptime_seconds) return false;
  const double before = std::exchange(uptime_at_, now);
  const std::optional<double> earlier = std::exchange(uptime_, uptime_seconds);
  const double passed = now - before;
  if (!earlier || *uptime_seconds > std::min(passed + kRounding, *earlier + passed - 2 * kRounding))
    return false;
  const bool was_missed =
      outages_.empty() || outages_.back().at_seconds + outages_.back().seconds < before;
  if (was_missed) begin(std::max(before, now - *uptime_seconds));
  outages_.back().restarted = true;
  return true;
}

}  // namespace headroom::analyzer
