#include "trials/capacity/outlook.h"

#include <cmath>

#include <fmt/core.h>

#include "base/error.h"
#include "base/units.h"

namespace headroom::trials {
namespace {

using Settings = std::map<std::string, std::string>;

constexpr double kScenarioRetentionDays = 5;  // as in the schema's purge statement

std::optional<double> number_in(const Settings& settings, const std::string& key) {
  if (!settings.contains(key)) return std::nullopt;
  return key.ends_with("_time") || key.ends_with("_interval")
             ? to_seconds(parse_duration(settings.at(key), key))
             : parse_number(settings.at(key), key);
}

// With every slot busy, tasks end as fast as they ever can.
bool take_peak_of_cluster(const Outlook& outlook, const Settings& settings, Demand& demand) {
  const auto nodes = outlook.nodes ? outlook.nodes : number_in(settings, "nodes");
  const auto slots = outlook.slots ? outlook.slots : number_in(settings, "slots");
  const auto seconds =
      outlook.task_seconds ? outlook.task_seconds : number_in(settings, "task_time");
  if (!nodes || !slots || seconds.value_or(0) == 0) return false;
  demand.peak_rate = *nodes * *slots / *seconds;
  demand.peak_source =
      fmt::format("{} nodes of {} slots, all busy with tasks of {}", format_number(*nodes),
                  format_number(*slots), format_ms(*seconds * 1000));
  return true;
}

void add_peak(const Outlook& outlook, const Settings& settings, std::optional<double> own_rate,
              const std::optional<TraceSummary>& trace, Demand& demand) {
  const auto take = [&](double rate, const char* source) {
    demand.peak_rate = rate;
    demand.peak_source = source;
  };
  if (outlook.peak_rate) return take(*outlook.peak_rate, "--peak-rate");
  if (outlook.nodes || outlook.slots || outlook.task_seconds) {
    if (take_peak_of_cluster(outlook, settings, demand)) return;
    throw InputError("--nodes, --slots and --task-time describe the cluster: give all three");
  }
  if (trace && trace->peak_jobs_in_a_minute > 0) {
    return take(ratio(trace->peak_jobs_in_a_minute, 60) * demand.tasks_per_job,
                "the trace's busiest minute, with jobs of its mean size");
  }
  if (outlook.jobs_per_day) {
    return take(*outlook.jobs_per_day * demand.tasks_per_job / kSecondsPerDay,
                "the day's mean rate, since no --peak-rate was given");
  }
  if (take_peak_of_cluster(outlook, settings, demand)) {
    demand.peak_source = "the scenario's " + demand.peak_source;
  } else if (own_rate > 0.0) {
    take(*own_rate, "--rate");
  }
}

}  // namespace

double Outlook::factor_after(double days) const { return std::pow(1 + yearly_growth, days / 365); }

Demand demand_of(const Outlook& outlook, const Settings& settings, std::optional<double> own_rate,
                 const std::optional<TraceSummary>& trace) {
  Demand demand{.retention_days = outlook.retention_days};
  const bool runs_stages =
      number_in(settings, "pipelines") > 0.0 && number_in(settings, "jobs_per_second") == 0.0;
  demand.measured_tasks_per_job =
      trace && trace->tasks_per_job
          ? trace->tasks_per_job->mean
          : number_in(settings, runs_stages ? "stage_tasks" : "tasks_per_job").value_or(1);
  demand.tasks_per_job = outlook.tasks_per_job.value_or(demand.measured_tasks_per_job);
  add_peak(outlook, settings, own_rate, trace, demand);

  const bool is_described =
      outlook.peak_rate || outlook.nodes || outlook.slots || outlook.task_seconds;
  if (outlook.jobs_per_day) {
    demand.tasks_per_day = *outlook.jobs_per_day * demand.tasks_per_job;
  } else if (trace && trace->jobs_per_second) {
    demand.tasks_per_day = *trace->jobs_per_second * demand.tasks_per_job * kSecondsPerDay;
    demand.assumptions.emplace_back("Jobs arrive at the trace's mean rate.");
  } else if (is_described) {
    demand.tasks_per_day = *demand.peak_rate * kSecondsPerDay;
    demand.assumptions.emplace_back("The peak lasts all day, since no --jobs-per-day was given.");
  } else if (own_rate > 0.0) {
    demand.tasks_per_day = *own_rate * kSecondsPerDay;
    demand.assumptions.emplace_back(
        "The load's own rate lasts all day. Give --jobs-per-day and --retention for your cluster.");
    if (!demand.retention_days && number_in(settings, "purge_interval") > 0.0) {
      demand.retention_days = kScenarioRetentionDays;
    }
  }
  return demand;
}

}  // namespace headroom::trials
