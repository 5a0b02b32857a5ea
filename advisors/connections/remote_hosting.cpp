#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "advisors/connections/distance.h"
#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/timeouts/job_size.h"
#include "base/statistics.h"
#include "base/units.h"
#include "model/limits.h"

namespace headroom::advisors {
namespace {

constexpr std::array kRoundTripsMs{0.2, 1.0, 5.0, 20.0};

bool counts(const Operation& operation) { return operation.ok > 0 && !operation.background; }

Grid predictions(const Run& run, const Distances& measured, bool with_replica) {
  Grid grid{.title = with_replica ? "Predicted mean time, with a synchronous replica as far away"
                                  : "Predicted mean time, by round trip to the server",
            .columns = {"Operation", "Round trips", "Commits", "Measured"}};
  for (const double rtt : kRoundTripsMs) grid.columns.push_back(fmt::format("{} ms", rtt));
  for (const Operation& operation : run.operations) {
    if (operation.ok == 0) continue;
    std::vector row{operation.name, format_number(round_trips_of(operation)),
                    format_number(commits_of(run, operation)),
                    format_ms(operation.service_ms.mean())};
    for (const double rtt : kRoundTripsMs) {
      row.push_back(format_ms(predicted_ms(run, measured, operation, rtt, with_replica)));
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

// Of a figure for one call, over all foreground operations. 0 where none succeeded.
template <class Figure>
double mean_over_operations(const Run& run, const Figure& figure) {
  double total = 0;
  double calls = 0;
  for (const Operation& operation : run.operations) {
    if (!counts(operation)) continue;
    const double weight = static_cast<double>(operation.ok) * operation.weight;
    total += weight * figure(operation);
    calls += weight;
  }
  return ratio(total, calls);
}

double mean_ms(const Run& run, const Distances& measured, double rtt_ms) {
  return mean_over_operations(run, [&](const Operation& operation) {
    return predicted_ms(run, measured, operation, rtt_ms, false);
  });
}

// What the repeated runs say of the average operation at one distance.
struct Forecast {
  double rtt_ms = 0;
  double ms = 0;
  std::optional<std::pair<double, double>> interval;  // of 95%; empty without repeats
  bool is_noisy = false;
};

Forecast forecast_at(const Run& run, const std::vector<Distances>& repeats, double rtt_ms) {
  constexpr double kNoisySpread = 0.3;
  Forecast forecast{rtt_ms, mean_ms(run, typical_of(repeats), rtt_ms)};
  if (repeats.size() < 2) return forecast;
  std::vector<double> each;
  each.reserve(repeats.size());
  for (const Distances& repeat : repeats) each.push_back(mean_ms(run, repeat, rtt_ms));
  const auto [least, most] = std::ranges::minmax(each);
  const double margin = estimate(each).margin.value_or(0);
  forecast.is_noisy = std::max(most - least, margin) > kNoisySpread * forecast.ms;
  forecast.interval = {std::max(mean_ms(run, {}, rtt_ms), std::min(least, forecast.ms - margin)),
                       std::max(most, forecast.ms + margin)};
  return forecast;
}

std::string words_for(const Forecast& forecast) {
  const auto& interval = forecast.interval;
  return fmt::format(
      "{}{} at {} ms", format_ms(forecast.ms),
      interval ? fmt::format(" ({} to {})", format_ms(interval->first), format_ms(interval->second))
               : "",
      forecast.rtt_ms);
}

// A run does not say which operations a user's wait spans. We take the worst: one call of each,
// and all the calls of the largest job.
struct Path {
  double round_trips = 0;
  double saved_ms = 0;  // by batching, at the present distance
};

Path path_of(const Run& run, bool batched) {
  Path path;
  for (const Operation& operation : run.operations) {
    if (!counts(operation)) continue;
    double calls = 1;
    if (const std::optional<Batch>& batch = operation.batch) {
      const std::int64_t size = batched ? larger_batch(*batch).value_or(batch->size) : batch->size;
      calls = calls_for_largest(*batch, size);
      path.saved_ms +=
          (calls_for_largest(*batch, batch->size) - calls) * overhead_ms(run, operation);
    }
    path.round_trips += calls * round_trips_of(operation);
  }
  return path;
}

// Past this round trip an open loop's calls need more connections than it has, and queue for ever.
std::optional<double> pool_limit_ms(const Run& run, bool batched) {
  if (!run.client.open_loop || run.client.connections == 0) return std::nullopt;
  double trips = 0;
  for (const Operation& operation : run.operations) {
    auto calls = static_cast<double>(operation.ok);
    if (const auto size =
            batched && operation.batch ? larger_batch(*operation.batch) : std::nullopt) {
      calls = std::min(calls, static_cast<double>(operation.batch->sequences) +
                                  ratio(operation.batch->items, *size));
    }
    // One that opens its own connection takes none from the pool.
    if (operation.connections_opened == 0) trips += calls * round_trips_of(operation);
  }
  const double spare_ms =
      (run.client.connections - run.load.mean_busy_connections) * run.load.seconds * 1e3;
  if (trips <= 0) return std::nullopt;
  return round_trip_ms(run) + std::max(0.0, spare_ms) / trips;
}

// Not above 0 where the objective is missed at any distance.
double longest_round_trip(const Run& run, const UserWait& wait, bool batched) {
  const Path path = path_of(run, batched);
  const double waited = std::max(0.0, wait.ms.quantile(0.95) - path.saved_ms);
  const double by_path = round_trip_ms(run) + ratio(*wait.objective_ms - waited, path.round_trips);
  return std::min(by_path, pool_limit_ms(run, batched).value_or(by_path));
}

void answer_for_objective(const Run& run, const UserWait& wait, Finding& finding) {
  const double as_is = longest_round_trip(run, wait, false);
  const double batched = longest_round_trip(run, wait, true);
  const std::string goal =
      fmt::format("{} meets its objective of {}", wait.name, format_ms(*wait.objective_ms));
  const std::string after_batching =
      batched > std::max(0.0, as_is) * (1 + limits::kLeastGain)
          ? fmt::format("; after batching it would meet it up to {}", format_ms(batched))
          : "; batching would not change that";
  const auto times_out = [](const Operation& operation) {
    return timeouts_in(operation.errors) > 0;
  };
  if (as_is <= 0 && std::ranges::any_of(run.operations, times_out)) {
    finding.summary = fmt::format(
        "Not yet: {} misses its objective of {} at any distance. Fix the timeouts, then ask "
        "again.",
        wait.name, format_ms(*wait.objective_ms));
  } else if (as_is <= 0) {
    finding.summary = fmt::format("Not yet: {} misses its objective of {} at any distance{}.",
                                  wait.name, format_ms(*wait.objective_ms), after_batching);
  } else {
    finding.summary = fmt::format("{}: {} up to a round trip of {}{}.",
                                  wait.misses_objective() ? "Only closer" : "Yes", goal,
                                  format_ms(as_is), after_batching);
  }
  finding.evidence.push_back(objective_sentence(wait));
  finding.evidence.push_back(fmt::format(
      "One call of each operation, with all the calls of the largest job, makes {} round trips.",
      format_number(path_of(run, false).round_trips)));
  // Over loopback the round trip is the machine's own, and cannot be shortened.
  constexpr double kRemoteMs = 0.5;
  const double network_ms = path_of(run, false).round_trips * round_trip_ms(run);
  if (wait.misses_objective() && round_trip_ms(run) >= kRemoteMs &&
      wait.ms.quantile(0.95) - network_ms < *wait.objective_ms) {
    finding.severity = Severity::warning;
    finding.action = "Move the database closer to the scheduler, or make fewer round trips.";
  }
}

// The slope is counted, so that a busy machine cannot move it.
std::string answer_without_objective(const Run& run, const Forecast& near, const Forecast& far) {
  const std::string price = fmt::format(
      "Yes, but each millisecond of round trip adds {} to the average operation, which takes {} "
      "now",
      format_ms(mean_over_operations(run, round_trips_of)),
      format_ms(mean_ms(run, {}, round_trip_ms(run))));
  if (near.is_noisy || far.is_noisy) {
    return price +
           ". The runs with added latency were too noisy to say how much lock waits add to that.";
  }
  constexpr double kFarMore = 1.3;
  const bool waits = far.ms > kFarMore * mean_ms(run, {}, far.rtt_ms);
  return fmt::format("{} and would take {} and {}{}.", price, words_for(near), words_for(far),
                     waits ? ", since it also waits for longer behind others" : "");
}

Advice remote_hosting(const Run& run) {
  Finding finding{.subject = {About::server, "distance to the server"},
                  .question = "May the database move to another machine?"};
  if (std::ranges::none_of(run.operations, counts)) {
    finding.summary = "No operation succeeded, so there is no time to predict from.";
    return only(std::move(finding));
  }
  finding.evidence = {fmt::format("A round trip takes {} now.", format_ms(round_trip_ms(run)))};
  finding.caveats = {
      "About 0.2 ms is one rack, 1 ms one site, 5 ms one region and 20 ms the next."};
  const std::vector<Distances> repeats = repeats_of(run);
  const Forecast near = forecast_at(run, repeats, 5);
  const Forecast far = forecast_at(run, repeats, 20);
  const Distances measured = near.is_noisy || far.is_noisy ? Distances() : typical_of(repeats);
  if (!repeats.empty() && measured.empty()) {
    finding.caveats.emplace_back(
        "The runs with added latency left over 30% of the time in doubt, so the tables count only "
        "round trips. Run again on a quiet machine.");
  }
  if (measured.empty()) {
    finding.caveats.emplace_back(
        "Locks are held across round trips, so transactions that want the same rows slow down by "
        "more than this.");
  } else {
    finding.evidence.emplace_back(
        "The load was also run with added latency, so the times include waiting for locks that are "
        "held across round trips.");
  }
  if (!run.connection || !run.connection->flush_ms) {
    finding.caveats.emplace_back("Flush time was not measured, so the replica's is left out.");
  }
  const auto wait = std::ranges::find_if(run.user_waits, [](const UserWait& candidate) {
    return candidate.objective_ms && !candidate.ms.empty();
  });
  if (wait == run.user_waits.end()) {
    finding.summary = answer_without_objective(run, near, far);
  } else {
    answer_for_objective(run, *wait, finding);
  }
  if (const std::optional<double> limit = pool_limit_ms(run, false)) {
    finding.evidence.push_back(
        fmt::format("At this rate, the load's {} are all busy from a round trip of {}.",
                    format_count(run.client.connections, "connection"), format_ms(*limit)));
  }
  finding.grids = {predictions(run, measured, false), predictions(run, measured, true)};
  Curve curve{.x_label = "round trip (ms)", .y_label = "mean time of an operation (ms)"};
  for (const double rtt : kRoundTripsMs) curve.points.push_back({rtt, mean_ms(run, measured, rtt)});
  finding.curve = std::move(curve);
  return only(std::move(finding));
}

}  // namespace

const Rule kRemoteHosting{
    .id = "remote-hosting",
    .needs = {Evidence::sessions},
    .exemption = [](const Traits& engine) -> std::string_view {
      return engine.server ? "" : "runs inside its client, on a file of the same machine";
    },
    .in_run = remote_hosting,
    .in_watch = live::remote_hosting,
    .on_engines = {{Dialect::sqlserver, sqlserver::remote_hosting, {Evidence::waits}}}};

}  // namespace headroom::advisors
