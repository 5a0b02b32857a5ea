#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "loadgen/caller.h"
#include "loadgen/driver.h"

// All of a run's callers at once.
namespace headroom::loadgen {

// Side by side, since a distant server makes each take many round trips. Throws MeasureError.
void open_callers(const std::vector<Caller*>& callers, const SqlBySlot& statements);

// Runs `work(n)` for each caller until all have returned, and cuts them off once `overdue` says so.
// With fewer threads than callers, they are multiplexed, number n on thread n % threads.
void run_callers(const std::vector<Caller*>& callers, std::size_t threads,
                 const std::function<void(std::size_t)>& work,
                 const std::function<bool()>& overdue);

constexpr std::uint64_t kUnlimited = UINT64_MAX;

// For a load that counts its passes: the warm-up and then each part of the plan, as calls of
// `stretch(measured, duration, passes)`. `on_start` comes between them.
void run_stretches(const Stage& stage, std::optional<Duration> duration,
                   std::optional<std::uint64_t> passes, const auto& on_start, const auto& stretch) {
  const Plan& plan = stage.plan;
  if (plan.warm_up_passes > 0)
    stretch(false, plan.adjustments.rate ? plan.warm_up : duration, plan.warm_up_passes);
  stage.observer.on_start();
  on_start();
  const std::uint64_t ok_before = stage.meter.pulse().ok;
  const auto parts = std::min<std::uint64_t>(plan.parts, passes.value_or(kUnlimited));
  for (std::uint64_t part = 0; part < parts && !stage.stop.stop_requested(); ++part) {
    stretch(true, duration ? std::optional(*duration / static_cast<int>(parts)) : std::nullopt,
            passes ? *passes * (part + 1) / parts - *passes * part / parts : kUnlimited);
    stage.observer.on_part(stage.meter.pulse().ok - ok_before);
  }
}

// The passes of the true mix that each pass of a kind stands for. Empty where it ran often enough
// for the draw to show its share.
inline std::optional<double> weight_in_mix(double expected, std::uint64_t drawn,
                                           std::uint64_t added) {
  constexpr double kEnoughPasses = 20;
  if (drawn + added == 0 || (added == 0 && expected >= kEnoughPasses)) return std::nullopt;
  return ratio(expected, drawn + added);
}

}  // namespace headroom::loadgen
