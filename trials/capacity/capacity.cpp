#include "trials/capacity/capacity.h"

#include <algorithm>
#include <cmath>
#include <ctime>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "trials/capacity/answer.h"
#include "trials/capacity/footprint.h"
#include "trials/capacity/limit.h"
#include "trials/capacity/projection.h"
#include "trials/capacity/scaling_fit.h"
#include "trials/capacity/scoring.h"
#include "trials/capacity/sizing.h"
#include "trials/runner/baseline.h"

namespace headroom::trials {
namespace {

using Part = CapacityOptions::Part;

constexpr int kSweepPoints = 8;
constexpr int kLeastSweep = 16;  // connections, at its top
constexpr int kProbeConnections = 4;

// Multiples of `step`, which is the number of ranks.
std::set<int> sweep_to(int most, int step) {
  std::set<int> counts;
  for (int point = 0; point < kSweepPoints; ++point) {
    const double steps = std::pow(std::max(1, most / step), ratio(point, kSweepPoints - 1));
    counts.insert(step * static_cast<int>(std::lround(steps)));
  }
  return counts;
}

// Jobs a day that one purge could remove, if it never rested.
std::optional<double> purge_rate_in(const Run& run) {
  const auto purge = std::ranges::find(run.statements, "purge", &Statement::name);
  if (purge == run.statements.end() || purge->work.rows <= 0) return std::nullopt;
  return ratio(purge->work.rows, purge->latency_ms.sum()) * 86'400'000;
}

// The parts of one `headroom capacity`, in the order in which they build on each other.
class Study {
 public:
  Study(LoadRunner& runner, const CapacityOptions& options, Report& report)
      : runner_(runner),
        options_(options),
        report_(report),
        capacity_(*report.capacity),
        rates_(runner, options.run_length) {}

  void run() {
    if (options_.on_store) options_.on_store(rates_.catalog());
    capacity_.unit = runner_.load().counts_passes && !runner_.load().counts_tasks ? "pass" : "task";
    if (options_.parts.contains(Part::limit)) add_limit();
    if (options_.unchanged && begins(Part::limit, "the limit without --apply")) add_limit_before();
    if (begins(Part::growth, "growth")) add_growth();
    if (options_.with_history && begins(Part::growth, "a larger history")) add_ageing();
    if (runner_.load().is_capture && capacity_.search) add_answer();
    if (begins(Part::sizing, "sizing")) add_sizing();
    if (begins(Part::scorecard, "the scorecard")) add_scorecard();
    if (begins(Part::scaling, "scaling")) add_scaling();
    if (!left_out_.empty()) {
      capacity_.caveats.push_back(
          fmt::format("Left out, since --budget ran out: {}.", joined(left_out_)));
    }
    if (const auto passes = rates_.dry_after()) {
      capacity_.caveats.push_back(fmt::format(
          "The scripts use up their rows after {}, so runs were cut short to stay within that.",
          format_count(*passes, "transaction")));
    }
  }

 private:
  bool has_time() const { return Clock::now() < options_.deadline; }

  // Notes a part that was asked for and cannot run.
  bool begins(Part part, const char* name) {
    if (!options_.parts.contains(part)) return false;
    // There must be one run to report.
    if (has_time() || !report_.run) return true;
    left_out_.emplace_back(name);
    return false;
  }

  // What is left of a search's time is for the parts that follow it.
  Clock::time_point search_deadline(double share) const {
    const auto now = Clock::now();
    if (options_.deadline == Clock::time_point::max()) return options_.deadline;
    return now + scaled(options_.deadline - now, share);
  }

  void add_limit() {
    capacity_.objective = options_.objective.words();
    LimitFound found;
    const auto keep = [&] {
      report_.run = std::move(found.run);
      capacity_.search = std::move(found.search);
    };
    try {
      find_limit(rates_, options_.objective, search_deadline(options_.unchanged ? 0.4 : 0.7),
                 found);
    } catch (const std::exception&) {
      keep();
      throw;
    }
    keep();
    capacity_.limit = found.bottleneck->limit;
    report_.bottleneck = std::make_shared<Bottleneck>(std::move(*found.bottleneck));
  }

  void add_limit_before() try {
    runner_.progress().step("The same again, without --apply");
    LoadRunner runner(runner_.engine(), *options_.unchanged, runner_.progress(), runner_.stop());
    RateRunner rates(runner, options_.run_length);
    LimitFound found;
    find_limit(rates, options_.objective, search_deadline(0.6), found);
    capacity_.before = std::move(found.search);
    capacity_.limit_before = found.bottleneck->limit;
  } catch (const InputError& error) {
    capacity_.caveats.push_back(fmt::format(
        "Without --apply the load cannot run, so there is no before: {}", error.what()));
  }

  void keep_if_first(Run run) {
    if (report_.run) return;
    require_something_measured(run);
    report_.run = std::move(run);
  }

  void add_growth() {
    runner_.progress().step("Measuring what each " + capacity_.unit + " leaves in the store");
    loadgen::Plan plan = rates_.plan(0, 1.67);
    plan.skips_idle_time = true;
    if (runner_.load().counts_passes)
      plan.warm_up_passes = 0;  // so that each page is first read in it
    plan.adjustments.scenario_keys = {{"purge_interval", "0"}, {"giant_tasks", "0"}};
    Run run = rates_.observe(plan);
    if (const std::optional<Footprint> footprint = footprint_of(run)) {
      Growth& growth =
          capacity_.growth.emplace(project(*footprint, options_.outlook, options_.demand,
                                           run.server, static_cast<double>(std::time(nullptr))));
      if (growth.purge && report_.run) growth.purge->measured_per_day = purge_rate_in(*report_.run);
    } else {
      capacity_.caveats.emplace_back(
          "Growth was not measured: too little got done, or the engine shows no sizes.");
    }
    keep_if_first(std::move(run));
  }

  SizedRun run_with_history(double history) const {
    loadgen::Workload workload = options_.with_history(history);
    LoadRunner runner(runner_.engine(), workload, {.detail = runner_.progress().detail},
                      runner_.stop());
    return RateRunner(runner, options_.run_length).counted();
  }

  void add_ageing() {
    constexpr double kLargerHistory = 2;
    runner_.progress().step("Running the load on two sizes of history");
    const SizedRun small = runner_.load().is_stand_in ? rates_.counted() : run_with_history(1);
    const SizedRun large = run_with_history(kLargerHistory);
    capacity_.ageing = large.store_bytes > small.store_bytes
                           ? ageing_between(small, large)
                           : Ageing{small.store_bytes, small.store_bytes};
  }

  void add_answer() {
    const double today = *runner_.load().rate;
    capacity_.answer = answer_for(capacity_, options_.outlook,
                                  {today, options_.demand.peak_rate.value_or(today),
                                   rates_.store_bytes(), static_cast<double>(std::time(nullptr))});
  }

  void add_sizing() {
    if (!options_.demand.peak_rate) {
      capacity_.caveats.emplace_back(
          "Nothing was sized. Give --peak-rate, or --nodes, --slots and --task-time.");
      return;
    }
    Sizing& sizing = capacity_.sizing.emplace(
        size_for(options_.demand, options_.outlook, capacity_, *report_.run, rates_.store_bytes()));
    if (runner_.engine().embedded()) return;
    try {
      sizing.figures.push_back(longest_round_trip(sizing.peak_rate_at_horizon));
    } catch (const MeasureError& error) {
      if (runner_.stopped()) throw;
      capacity_.caveats.push_back(
          fmt::format("The longest round trip was not measured: {}", error.what()));
    }
  }

  // Tries ever shorter ones, until the peak meets the objective.
  Figure longest_round_trip(double peak) {
    constexpr int kMostTries = 5;
    constexpr double kShorter = 0.6;
    constexpr double kLeastRate = 10;  // a short run needs some tasks in it
    Figure figure{.id = "round_trip_ms",
                  .label = "Longest round trip",
                  .unit = Figure::Unit::ms,
                  .more_is_better = true};
    const double limit = capacity_.search->rate;
    if (peak > limit) {
      figure.note = "the peak misses the objective even at the present distance";
      return figure;
    }
    const double rate = std::max(peak, std::min(kLeastRate, limit / 2));
    const double present_ms = rates_.connection().round_trip_ms;
    const double link_ms = std::max(0.0, present_ms - report_.run->client.added_round_trip_ms);
    figure.value = present_ms;
    figure.note = "the present one; no longer one that was tried met the objective";
    double ms = round_trip_to_try_ms(*report_.run, rate);
    runner_.progress().step("Running the peak with added latency");
    for (int tries = 0; tries < kMostTries && ms > present_ms && has_time(); ++tries) {
      loadgen::Plan plan = rates_.plan(rate, 1);
      plan.added_round_trip = from_ms(ms - link_ms);
      if (options_.objective.judge(rates_.watch(plan), rate).met()) {
        figure.value = ms;
        figure.note = fmt::format("the longest tried at which {} a second met the objective",
                                  format_number(rate));
        break;
      }
      ms *= kShorter;
    }
    return figure;
  }

  void add_scorecard() {
    runner_.progress().step("Scoring the load at its own pace");
    loadgen::Plan plan = rates_.plan(0, 1.67);
    plan.checks_invariants = true;
    plan.adjustments = {.scenario_keys = scorecard_keys(runner_.load().settings)};
    if (runner_.load().counts_passes) plan.adjustments.rate = runner_.load().rate.value_or(0);
    Run run = rates_.watch(plan);
    for (const auto& [key, value] : plan.adjustments.scenario_keys) run.settings[key] = value;
    if (options_.ranks > 1 && !runner_.load().counts_passes) {
      capacity_.caveats.emplace_back("The scorecard has no wide job, which ranks cannot share.");
    }
    report_.scorecard =
        std::make_shared<Scorecard>(score(run, options_.demand.measured_tasks_per_job, capacity_));
    keep_if_first(std::move(run));
  }

  void add_scaling() {
    db::Engine& engine = runner_.engine();
    const int own = runner_.load().connections;
    // The user's server has other clients to serve, and ours may each open a second connection.
    const bool reconnects = runner_.load().settings.contains("reconnect") &&
                            runner_.load().settings.at("reconnect") == "true";
    const int spare = (engine.free_connections() - kProbeConnections) /
                      (engine.control() || engine.embedded() ? 1 : 2) / (reconnects ? 2 : 1);
    const int ranks = options_.ranks;
    const int most = std::max(ranks, std::min(std::max(kLeastSweep * ranks, 2 * own), spare));
    runner_.progress().step(
        fmt::format("Running at full speed on {} to {} connections", ranks, most));
    std::vector<Scaling::Point> points;
    for (const int count : sweep_to(most, ranks)) {
      if (!has_time() && report_.run) break;
      loadgen::Plan plan = rates_.plan(0, 0.67);
      plan.adjustments.pool_size = plan.adjustments.clients = count;
      plan.adjustments.scenario_keys = {{"giant_tasks", "0"}};
      Run run = rates_.watch(plan);
      points.push_back({static_cast<double>(count), delivered_by(run)});
      runner_.progress().detail(fmt::format("{}: {} a second", format_count(count, "connection"),
                                            format_number(points.back().per_second)));
      keep_if_first(std::move(run));
    }
    capacity_.scaling = fit_scaling(std::move(points), "a sweep of the connections, at full speed");
  }

  LoadRunner& runner_;
  const CapacityOptions& options_;
  Report& report_;
  Capacity& capacity_;
  RateRunner rates_;
  std::vector<std::string> left_out_;
};

}  // namespace

void measure_capacity(LoadRunner& runner, const CapacityOptions& options, Report& report) {
  Study(runner, options, report).run();
}

}  // namespace headroom::trials
