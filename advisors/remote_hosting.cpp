#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "advisors/distance.h"
#include "advisors/job_size.h"
#include "advisors/live/forms.h"
#include "advisors/rules.h"
#include "advisors/stakes.h"
#include "model/limits.h"
#include "model/units.h"

namespace headroom::advisors {
namespace {

constexpr std::array kRoundTripsMs{0.2, 1.0, 5.0, 20.0};

bool counts(const Operation& operation) { return operation.ok > 0 && !operation.background; }

Grid predictions(const Run& run, bool with_replica) {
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
      row.push_back(format_ms(predicted_ms(run, operation, rtt, with_replica)));
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

// Over all foreground operations. Empty where none succeeded.
std::optional<double> mean_ms(const Run& run, double rtt_ms) {
  double total = 0;
  double calls = 0;
  for (const Operation& operation : run.operations) {
    if (!counts(operation)) continue;
    total += static_cast<double>(operation.ok) * predicted_ms(run, operation, rtt_ms, false);
    calls += static_cast<double>(operation.ok);
  }
  return calls > 0 ? std::optional(total / calls) : std::nullopt;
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
        "Not yet: {} misses its objective of {} at any distance. Cure the timeouts, then ask "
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

std::string answer_without_objective(const Run& run) {
  const double at_server = mean_ms(run, 0).value_or(0);
  const double trips = mean_ms(run, 1).value_or(0) - at_server;
  return fmt::format(
      "Yes, at a price: each millisecond of round trip adds {} to the average operation, which "
      "takes {} now and would take {} at 1 ms and {} at 20 ms.",
      format_ms(trips), format_ms(mean_ms(run, round_trip_ms(run)).value_or(0)),
      format_ms(at_server + trips), format_ms(mean_ms(run, 20).value_or(0)));
}

}  // namespace

Advice remote_hosting(const Run& run) {
  if (run.live) return live::remote_hosting(run);
  Finding finding{.subject = "distance to the server",
                  .question = "May the database move to another machine?"};
  if (!mean_ms(run, 0)) {
    finding.summary = "No operation succeeded, so there is no time to predict from.";
    return only(std::move(finding));
  }
  finding.evidence = {fmt::format("A round trip takes {} now.", format_ms(round_trip_ms(run)))};
  finding.caveats = {
      "About 0.2 ms is one rack, 1 ms one site, 5 ms one region and 20 ms the next."};
  if (run.distant_runs.empty()) {
    finding.caveats.emplace_back(
        "Locks are held across round trips, so transactions that want the same rows slow down by "
        "more than this.");
  } else {
    finding.evidence.emplace_back(
        "The load was also run at a distance, so the times include waiting for locks that are held "
        "across round trips.");
  }
  if (!run.connection || !run.connection->flush_ms) {
    finding.caveats.emplace_back("Flush time was not measured, so the replica's is left out.");
  }
  const auto wait = std::ranges::find_if(run.user_waits, [](const UserWait& candidate) {
    return candidate.objective_ms && !candidate.ms.empty();
  });
  if (wait == run.user_waits.end()) {
    finding.summary = answer_without_objective(run);
  } else {
    answer_for_objective(run, *wait, finding);
  }
  if (const std::optional<double> limit = pool_limit_ms(run, false)) {
    finding.evidence.push_back(
        fmt::format("At this rate, the load's {} are all busy from a round trip of {}.",
                    format_count(run.client.connections, "connection"), format_ms(*limit)));
  }
  finding.grids = {predictions(run, false), predictions(run, true)};
  Curve curve{.x_label = "round trip (ms)", .y_label = "mean time of an operation (ms)"};
  for (const double rtt : kRoundTripsMs) curve.points.push_back({rtt, *mean_ms(run, rtt)});
  finding.curve = std::move(curve);
  return only(std::move(finding));
}

}  // namespace headroom::advisors
