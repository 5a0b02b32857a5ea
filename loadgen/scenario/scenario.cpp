#include "loadgen/scenario/scenario.h"

namespace headroom::loadgen {
namespace {

Duration length_of(const std::vector<Phase>& phases, bool measured) {
  Duration length{};
  for (const Phase& phase : phases)
    length += phase.measured == measured ? phase.duration : Duration();
  return length;
}

}  // namespace

Duration Scenario::warm_up() const { return length_of(phases, false); }
Duration Scenario::measured_length() const { return length_of(phases, true); }

db::SessionOptions Scenario::timeouts() const {
  return {.statement_timeout = statement_timeout,
          .lock_timeout = lock_timeout,
          .connect_timeout = connect_timeout};
}

RetryPolicy Scenario::retry_policy() const {
  RetryPolicy policy{std::nullopt, retry_backoff, retry_jitter, retry_budget};
  if (retry_limit) policy.limit = static_cast<int>(*retry_limit);
  return policy;
}

void Scenario::stretch_to(Duration length) {
  const double factor = ratio(length.count(), measured_length().count());
  for (Phase& phase : phases) {
    if (phase.measured) phase.duration = scaled(phase.duration, factor);
  }
}

double Scenario::rate_at(Duration time) const {
  for (const Phase& phase : phases) {
    if (time < phase.duration) {
      const double rise = phase.rate_at_end.value_or(phase.rate) - phase.rate;
      return phase.rate + rise * ratio(time.count(), phase.duration.count());
    }
    time -= phase.duration;
  }
  return phases.back().rate_at_end.value_or(phases.back().rate);
}

}  // namespace headroom::loadgen
