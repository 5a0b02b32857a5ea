#include "trials/capacity/scoring.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/bottleneck/signs.h"
#include "base/text.h"
#include "base/units.h"
#include "trials/capacity/objective.h"

namespace headroom::trials {
namespace {

using Unit = Figure::Unit;

constexpr double kWidestJob = 1000;

void add_costs(const Run& run, double tasks_per_job, const Capacity& capacity,
               std::vector<Figure>& figures) {
  const double jobs = delivered_by(run) * run.load.seconds / tasks_per_job;
  const char* job = run.load.tasks_finished ? "job" : "pass";
  const auto add = [&](const char* id, const char* what, Unit unit, std::optional<double> total,
                       const char* how, const char* why_not) {
    Figure& figure = figures.emplace_back(
        Figure{.id = id, .label = fmt::format("{} per {}", what, job), .unit = unit});
    if (total && jobs > 0) figure.value = *total / jobs;
    figure.note = figure.value ? how : total ? "none ended during the run" : why_not;
  };
  const auto above_zero = [](double total) {
    return total > 0 ? std::optional(total) : std::nullopt;
  };
  const HostUsage host = run.host ? *run.host : HostUsage();
  const bool is_embedded = host.server == HostUsage::Server::embedded;
  std::optional<double> processor_ms;
  if (is_embedded || host.server == HostUsage::Server::own) {
    processor_ms = advisors::signs_of(run).cores->server * run.load.seconds * 1000;
  }
  constexpr const char* kNotOurs = "the server has no processes of ours to read it from";
  constexpr const char* kNotCounted = "the engine does not count it";
  add("server_cpu_ms_per_job", "Server CPU", Unit::ms, processor_ms,
      is_embedded ? "with the generator's, whose process it runs in" : "with side traffic",
      kNotOurs);
  add("statement_ms_per_job", "Statement time", Unit::ms, above_zero(run.total_work().server_ms),
      "by the server's own clock, with waits", kNotCounted);
  add("server_memory_bytes_per_job", "Server memory", Unit::bytes, host.server_memory_rise_bytes,
      "the rise in use, as the cache fills",
      host.server_memory_bytes ? "the run was too short" : kNotOurs);
  add("stored_bytes_per_job", "Disk space", Unit::bytes,
      capacity.growth
          ? std::optional(jobs * tasks_per_job *
                          capacity.growth->footprint.with_tasks_per_job(tasks_per_job).bytes())
          : std::nullopt,
      "tables and indexes", "growth was not measured");
  add("log_bytes_per_job", "Log", Unit::bytes, above_zero(run.total_work().wal_bytes),
      "just after a checkpoint", kNotCounted);
}

void add_slot_times(const Run& run, std::vector<Figure>& figures) {
  const auto add = [&](const char* id, const char* label, const char* name, auto figure_of) {
    Figure& figure = figures.emplace_back(Figure{.id = id, .label = label, .unit = Unit::ms});
    const UserWait* wait = run.find_user_wait(name);
    if (!wait) {
      figure.note = "it did not occur during the run";
      return;
    }
    figure.value = figure_of(wait->ms);
    figure.note = wait->description;
    if (wait->unfinished * 2 > wait->ms.count())
      figure.note += "; a lower bound, as most were cut off";
  };
  add("slot_gap_p50_ms", "Gap between tasks on a slot, median", "slot-gap",
      [](const Histogram& ms) { return ms.quantile(0.5); });
  add("slot_gap_p99_ms", "Gap between tasks on a slot, p99", "slot-gap",
      [](const Histogram& ms) { return ms.quantile(0.99); });
  add("wide_job_lost_slot_ms", "Slot time lost to a wide job", "gathering",
      [](const Histogram& ms) { return ms.sum(); });
  add("wide_job_gathering_ms", "Time for it to gather its slots", "gathering",
      [](const Histogram& ms) { return ms.max(); });
}

// The check for predecessors counts a task that ran after one of them failed.
std::vector<Scorecard::Conformance> conformance_of(const Run& run) {
  const Operation* dependencies = run.find_operation("add-dependencies");
  std::vector<Scorecard::Conformance> all;
  for (const InvariantCheck& check : run.invariants) {
    if (check.name.find("predecessors") == std::string::npos) {
      all.push_back({check.name, run.load.tasks_finished.value_or(0), check.violations});
    } else {
      all.push_back({check.name + ", or after one had failed", dependencies ? dependencies->ok : 0,
                     check.violations});
    }
  }
  return all;
}

Figure cancelled_successors(const Run& run) {
  Figure figure{.id = "successors_cancelled",
                .label = "Tasks cancelled as a predecessor failed",
                .note = "the cases that put failures to the test"};
  for (const Statement& statement : run.statements) {
    if (!statement.name.starts_with("cancel-successors") || statement.by_size.empty()) continue;
    // Where the server does not count rows, the client saw at least the largest call's.
    figure.value = std::max(statement.work.rows,
                            std::ranges::max(statement.by_size, {}, &SizePoint::rows).rows);
  }
  return figure;
}

}  // namespace

std::map<std::string, std::string> scorecard_keys(
    const std::map<std::string, std::string>& settings) {
  if (!settings.contains("nodes")) return {};
  const double slots = std::stod(settings.at("nodes")) * std::stod(settings.at("slots"));
  return {{"wide_tasks", fmt::format("{:.0f}", std::clamp(slots / 2, 1.0, kWidestJob))},
          {"failure_rate", "0.2"},
          {"task_retries", "0"}};
}

Scorecard score(const Run& run, double tasks_per_job, const Capacity& capacity) {
  Scorecard card{.conformance = conformance_of(run), .conditions = conditions_of(run)};
  if (capacity.search) {
    card.figures.push_back({.id = "tasks_per_second",
                            .label = "Highest rate, each second",
                            .value = capacity.search->rate,
                            .more_is_better = true,
                            .note = "that meets the objective"});
    card.conditions.push_back({"Objective", joined(capacity.objective)});
  }
  add_costs(run, tasks_per_job, capacity, card.figures);
  if (run.load.tasks_finished) {
    add_slot_times(run, card.figures);
    card.figures.push_back(cancelled_successors(run));
  }
  return card;
}

}  // namespace headroom::trials
