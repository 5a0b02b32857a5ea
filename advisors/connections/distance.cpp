#include "advisors/connections/distance.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "advisors/timing.h"
#include "base/statistics.h"
#include "base/units.h"
#include "model/accesses.h"
#include "model/finding.h"

namespace headroom::advisors {
namespace {

// What runs at a distance took beyond their round trips, by straight lines between them.
double beyond_formula_ms(const Distances& distances, const Operation& operation, double rtt_ms,
                         double at_server_ms) {
  Curve::Point nearer;
  for (const AddedLatencyRun& distant : distances) {
    const auto measured = distant.service_ms.find(operation.name);
    if (measured == distant.service_ms.end()) continue;
    const double rtt = distant.added_round_trip_ms;
    const Curve::Point point{
        rtt, std::max(0.0, measured->second - at_server_ms - round_trips_of(operation) * rtt)};
    if (rtt_ms <= rtt)
      return nearer.y + (point.y - nearer.y) * ratio(rtt_ms - nearer.x, rtt - nearer.x);
    nearer = point;
  }
  return nearer.y * ratio(rtt_ms, nearer.x);
}

}  // namespace

double round_trips_of(const Operation& operation) {
  // TCP, the request for TLS, start-up, and two for SCRAM. TLS itself would add one or two.
  constexpr std::uint64_t kToConnect = 5;
  return ratio(operation.round_trips + kToConnect * operation.connections_opened, operation.ok);
}

double commits_of(const Run& run, const Operation& operation) {
  if (operation.commits > 0) return ratio(operation.commits, operation.ok);
  const auto writes_for_it = [&](const Statement& statement) {
    return statement.nested && statement.work.rows > 0 && writes(statement.shape) &&
           std::ranges::count(statement.operations, operation.name) > 0;
  };
  const bool logs = operation.work && operation.work->wal_bytes > 0;
  return logs && std::ranges::any_of(run.statements, writes_for_it) ? 1 : 0;
}

double overhead_ms(const Run& run, const Operation& operation) {
  const double total = operation.connecting_ms +
                       static_cast<double>(operation.round_trips) * round_trip_ms(run) +
                       static_cast<double>(operation.commits) * flush_ms(run);
  return std::min(ratio(total, operation.ok), operation.service_ms.mean());
}

std::vector<Distances> repeats_of(const Run& run) {
  std::vector<Distances> repeats;
  std::map<double, std::size_t> turns;
  for (const AddedLatencyRun& distant : run.added_latency_runs) {
    const std::size_t turn = turns[distant.added_round_trip_ms]++;
    if (turn == repeats.size()) repeats.emplace_back();
    repeats[turn].push_back(distant);
  }
  return repeats;
}

Distances typical_of(const std::vector<Distances>& repeats) {
  std::map<double, std::map<std::string, std::vector<double>>> times;
  for (const AddedLatencyRun& distant : repeats | std::views::join) {
    for (const auto& [name, ms] : distant.service_ms)
      times[distant.added_round_trip_ms][name].push_back(ms);
  }
  Distances typical;
  for (const auto& [rtt_ms, by_operation] : times) {
    AddedLatencyRun& distant = typical.emplace_back(AddedLatencyRun{rtt_ms});
    for (const auto& [name, all] : by_operation) distant.service_ms[name] = median(all);
  }
  return typical;
}

double predicted_ms(const Run& run, const Distances& measured, const Operation& operation,
                    double rtt_ms, bool with_replica) {
  const double trips = round_trips_of(operation);
  const double at_server = std::max(0.0, operation.service_ms.mean() - trips * round_trip_ms(run));
  const double replica_ms = with_replica ? rtt_ms + flush_ms(run) : 0;
  return at_server + trips * rtt_ms + beyond_formula_ms(measured, operation, rtt_ms, at_server) +
         commits_of(run, operation) * replica_ms;
}

}  // namespace headroom::advisors
