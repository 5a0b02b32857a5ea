#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "loadgen/scenario/scenario_file.h"

namespace headroom::loadgen {
namespace {

constexpr double kMostBurstiness = 8;
constexpr double kZ95 = 1.645;  // standard deviations to the 95th percentile

// Of the log-normal that has this median and 95th percentile. Where most values are the least
// possible, as with jobs of one task, the mean shows the tail that the percentiles miss.
double skew_of(const Spread& spread) {
  if (spread.p50 <= 0) return 1;
  const double by_tail = std::log(std::max(1.0, spread.p95 / spread.p50)) / kZ95;
  const double by_mean = std::sqrt(2 * std::log(std::max(1.0, spread.mean / spread.p50)));
  return std::min(3.0, by_tail > 0 ? by_tail : by_mean);
}

}  // namespace

std::string fitted_scenario(const TraceSummary& trace) {
  const Scenario churn = load_scenario("churn");
  const auto jobs_that = [&](const char* outcome) {
    return trace.outcomes.contains(outcome) ? trace.outcomes.at(outcome) : 0;
  };
  const double size = std::clamp(trace.tasks_per_job ? trace.tasks_per_job->mean : 1, 1.0, 1e6);
  const double rate = churn.jobs_per_second * churn.tasks_per_job / size;

  std::string text = fmt::format(
      "# Fitted to a history of {} in {} format. `headroom scenario churn` explains each key.\n"
      "format = {}\n\n"
      "# Time is compressed, so that the cluster is as busy as in `churn`.\n"
      "jobs_per_second = {:.4g}\n",
      format_count(trace.jobs, "job"), trace.format, kScenarioFormat, rate);
  const auto add = [&](std::string_view key, double value) {
    text += fmt::format("{} = {:.4g}\n", key, value);
  };
  if (trace.jobs_per_second) {
    text += fmt::format("# The history's own rate was {:.4g}.\n", *trace.jobs_per_second);
  }
  if (trace.gap_variation > kMostBurstiness) {
    text += fmt::format(
        "# The history's burstiness was {:.4g}, at which a short run may see no job at all.\n",
        *trace.gap_variation);
  }
  if (trace.gap_variation) add("burstiness", std::min(kMostBurstiness, *trace.gap_variation));
  add("tasks_per_job", size);
  add("skew", trace.tasks_per_job ? skew_of(*trace.tasks_per_job) : 0);
  if (trace.run_seconds) add("task_time_skew", skew_of(*trace.run_seconds));
  add("dependency_rate", trace.edges > 0 ? 1 : 0);

  const std::uint64_t known = trace.jobs - jobs_that("unknown");
  if (known == 0) return text + "\n# The history tells no outcomes, so the defaults hold.\n";
  text += "\n# A job fails where any one of its tasks does.\ntask_retries = 0\n";
  const double failed = ratio(jobs_that("failed") + jobs_that("timeout"), known);
  add("failure_rate", 1 - std::pow(1 - failed, 1 / size));
  add("cancel_rate", ratio(jobs_that("cancelled"), known));
  return text;
}

}  // namespace headroom::loadgen
