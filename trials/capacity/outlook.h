#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/commands/trace_summary.h"

namespace headroom::trials {

// What the user tells of their cluster and its future. Each is the flag of its name.
struct Outlook {
  std::optional<double> nodes;
  std::optional<double> slots;
  std::optional<double> task_seconds;
  std::optional<double> peak_rate;
  std::optional<double> jobs_per_day;
  std::optional<double> tasks_per_job;
  std::optional<double> retention_days;
  double yearly_growth = 0;
  double horizon_days = 3 * 365;

  std::optional<double> store_bytes;
  std::optional<double> disk_bytes;
  std::optional<double> cache_bytes;
  std::optional<double> size_cap_bytes;

  // The multiple of today's load after that many days.
  double factor_after(double days) const;
};

// What the cluster asks of its store today. What nothing tells of is empty.
struct Demand {
  std::optional<double> peak_rate;  // tasks a second
  std::string peak_source;
  std::optional<double> tasks_per_day;
  double tasks_per_job = 1;
  double measured_tasks_per_job = 1;  // in the load that we run
  std::optional<double> retention_days;
  std::vector<std::string> assumptions;
};

// What the outlook leaves open comes from the trace, or else from the load's own settings and rate.
// Throws InputError.
Demand demand_of(const Outlook& outlook, const std::map<std::string, std::string>& settings,
                 std::optional<double> own_rate, const std::optional<TraceSummary>& trace);

}  // namespace headroom::trials
