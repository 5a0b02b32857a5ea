#include "trials/capacity/rate_runner.h"

#include <algorithm>

#include "base/error.h"
#include "trials/runner/run_length.h"

namespace headroom::trials {
namespace {

using namespace std::chrono_literals;

constexpr Duration kUsualLength = 3s;

// A giant job or a stage of a pipeline takes seconds to get into the store.
Duration length_for(const loadgen::Description& load) {
  const auto has = [&](const char* key) {
    return load.settings.contains(key) && load.settings.at(key) != "0";
  };
  return has("giant_tasks") || has("pipelines") ? load.timed_trial : kUsualLength;
}

}  // namespace

RateRunner::RateRunner(LoadRunner& runner, std::optional<Duration> length)
    : runner_(runner),
      length_(length.value_or(length_for(runner.load()))),
      store_(runner.build_store()),
      connection_(runner.probe_connection(*store_->clone())) {}

Catalog RateRunner::catalog() const { return store_->clone()->probes()->catalog(); }

double RateRunner::store_bytes() const {
  const Catalog all = catalog();
  double bytes = 0;
  for (const Table& table : all.tables) bytes += table.after.bytes;
  for (const Index& index : all.indexes) bytes += index.clustered ? 0 : index.after.bytes;
  return bytes;
}

SizedRun RateRunner::counted() {
  return {runner_.run_copy(*store_, {}, likeness_plan(runner_.load())), store_bytes()};
}

loadgen::Plan RateRunner::plan(double rate, double lengths) const {
  const Duration length = scaled(length_, lengths);
  return {.duration = length,
          .warm_up_passes = UINT64_MAX,
          .warm_up = std::min<Duration>(1s, length / 4),
          .grace = 500ms,
          .adjustments = {.rate = rate}};
}

void RateRunner::stop_short(loadgen::Plan& plan) const {
  const std::uint64_t passes = passes_short_of(*dry_after_);
  plan.passes = runner_.load().counts_tasks ? std::optional(passes) : plan.passes;
  plan.warm_up_passes = 0;
  if (const double rate = plan.adjustments.rate.value_or(0); rate > 0) {
    plan.duration = std::min(*plan.duration, from_seconds(ratio(passes, rate)));
  } else {
    plan.passes = passes;
  }
}

Run RateRunner::run(loadgen::Plan plan, bool with_catalog) {
  if (dry_after_) stop_short(plan);
  Run result = with_catalog ? runner_.observe(*store_->clone(), plan, true)
                            : runner_.watch(*store_->clone(), plan);
  if (runner_.stopped()) throw Interrupted();
  if (result.load.ran_dry_after && !dry_after_) {
    dry_after_ = result.load.ran_dry_after;
    return run(plan, with_catalog);
  }
  result.connection = connection_;
  return result;
}

}  // namespace headroom::trials
