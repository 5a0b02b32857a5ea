#include "trials/capacity/sizing.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/bottleneck/signs.h"
#include "base/units.h"
#include "trials/capacity/objective.h"

namespace headroom::trials {
namespace {

using Basis = Figure::Basis;
using Unit = Figure::Unit;

// Waits rise steeply beyond this, so nothing is sized to be fuller.
constexpr double kFullest = 0.7;
constexpr double kSameStore = 1.1;  // times the size that was measured
constexpr double kRateReach = 2;    // times the highest rate that was measured

// How far the peak is from the rates that ran.
struct Distance {
  const RateRun* nearest = nullptr;  // of those that met the objective
  Basis basis = Basis::projected;
  std::string remark;
};

Distance distance_to(double peak, const RateLimit& limit) {
  Distance distance;
  const auto gap = [&](const RateRun& run) { return std::abs(std::log(run.rate / peak)); };
  double lowest = limit.rate;
  for (const RateRun& run : limit.runs) {
    if (!run.met() || run.rate > limit.rate) continue;
    lowest = std::min(lowest, run.rate);
    if (!distance.nearest || gap(run) < gap(*distance.nearest)) distance.nearest = &run;
  }
  if (peak >= lowest && peak <= limit.rate) distance.basis = Basis::measured;
  if (peak > kRateReach * limit.rate) {
    distance.remark = fmt::format(
        "; only a lower bound, since the peak is {} times the highest rate that was measured",
        format_number(peak / limit.rate));
  }
  return distance;
}

Figure cores_for(double peak, const Distance& distance) {
  Figure cores{.id = "cores", .label = "Cores", .basis = distance.basis};
  const RateRun* run = distance.nearest;
  if (!run || !run->server_cores) {
    cores.note = "the server's machine was not seen";
    return cores;
  }
  const double busy = *run->server_cores * peak / run->rate;
  cores.value = std::max(1.0, std::ceil(busy / kFullest));
  cores.note = fmt::format("{} kept busy, with none over {} full{}", format_number(busy),
                           format_share(kFullest), distance.remark);
  return cores;
}

void add_storage(const Capacity& capacity, const Run& at_limit, double factor,
                 std::vector<Figure>& figures) {
  Figure memory{
      .id = "memory_bytes", .label = "Memory", .unit = Unit::bytes, .basis = Basis::projected};
  Figure disk{.id = "disk_bytes", .label = "Disk", .unit = Unit::bytes, .basis = Basis::projected};
  if (capacity.growth && !capacity.growth->sizes.empty()) {
    const Growth::Size& size = capacity.growth->sizes.back();
    const double in_use = at_limit.host ? at_limit.host->server_memory_bytes.value_or(0) : 0;
    constexpr double kHoursInADay = 24;
    const Growth& growth = *capacity.growth;
    const double scanned = growth.footprint.scanned_share * size.bytes;
    const double newest =
        std::max(0.0, growth.footprint.bytes()) * *growth.units_per_day * factor / kHoursInADay;
    const double pages = std::min(size.bytes, scanned + growth.footprint.bytes_in_use + newest);
    memory.value = pages + in_use;
    memory.note =
        fmt::format("caches the {} in use, with an hour's new rows{}", format_bytes(pages),
                    scanned > pages / 2 ? "; most of that is read whole" : "");
    if (in_use > 0) memory.note += ", beside the " + format_bytes(in_use) + " that the server used";
    disk.value = size.bytes / kFullest;
    disk.note = fmt::format("{} full with {} of tables and indexes; the log is extra",
                            format_share(kFullest), format_bytes(size.bytes));
  } else {
    memory.note = disk.note = "growth was not projected";
  }
  figures.insert(figures.end(), {memory, disk});
}

}  // namespace

Sizing size_for(const Demand& demand, const Outlook& outlook, const Capacity& capacity,
                const Run& at_limit, double measured_bytes) {
  const RateLimit& limit = *capacity.search;
  const double peak = *demand.peak_rate * outlook.factor_after(outlook.horizon_days);
  Sizing sizing{.demand = demand.peak_source,
                .peak_rate = *demand.peak_rate,
                .horizon_days = outlook.horizon_days,
                .peak_rate_at_horizon = peak};
  std::vector<Figure>& figures = sizing.figures;
  const bool has_sizes = capacity.growth && !capacity.growth->sizes.empty();
  const double today_bytes = has_sizes ? capacity.growth->sizes.front().bytes : measured_bytes;
  const bool is_projected = today_bytes > kSameStore * measured_bytes;
  const auto slowdown = [&](double bytes) {
    return capacity.ageing ? std::max(1.0, capacity.ageing->slowdown(measured_bytes, bytes)) : 1;
  };
  figures.push_back(
      {.id = "headroom",
       .label = "Headroom today",
       .value = (is_projected ? limit.rate / slowdown(today_bytes) : limit.rate) / sizing.peak_rate,
       .basis = is_projected ? Basis::projected : Basis::measured,
       .more_is_better = true,
       .note = "the limit over the peak; under 1, the store falls behind"});
  if (outlook.yearly_growth > 0) {
    figures.push_back(
        {.id = "headroom_at_horizon",
         .label = "Headroom at the horizon",
         .value = limit.rate / slowdown(has_sizes ? capacity.growth->sizes.back().bytes : 0) / peak,
         .basis = Basis::projected,
         .more_is_better = true,
         .note = capacity.ageing ? "with the statements that slow as the store grows"
                                 : "if the larger store is no slower"});
  }
  const double delivered = delivered_by(at_limit);
  if (limit.rate > 0 && delivered > 0) {
    const Distance distance = distance_to(peak, limit);
    figures.push_back(cores_for(peak, distance));
    figures.push_back({.id = "flushes_per_second",
                       .label = "Flushes a second",
                       .value = advisors::signs_of(at_limit).commits_per_second * peak / delivered,
                       .basis = distance.basis,
                       .note = "one per commit; a server that groups them needs fewer"});
    if (const double log = at_limit.total_work().wal_bytes; log > 0) {
      figures.push_back({.id = "log_bytes_per_second",
                         .label = "Log written each second",
                         .value = log / at_limit.load.seconds * peak / delivered,
                         .unit = Unit::bytes,
                         .basis = distance.basis,
                         .note = "just after a checkpoint, when it is most"});
    }
  }
  add_storage(capacity, at_limit, outlook.factor_after(outlook.horizon_days), figures);
  return sizing;
}

double round_trip_to_try_ms(const Run& run, double rate) {
  constexpr double kLongestMs = 100;
  const double trips = ratio(advisors::signs_of(run).round_trips_per_second, delivered_by(run));
  return std::min(kLongestMs, ratio(1000 * kFullest * run.client.connections, rate * trips));
}

}  // namespace headroom::trials
