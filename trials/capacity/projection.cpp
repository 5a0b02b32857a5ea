#include "trials/capacity/projection.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "base/dates.h"
#include "base/units.h"
#include "model/server/scheduler.h"

namespace headroom::trials {
namespace {

constexpr double kLongestDays = 100 * 365;

// A growth's figures as functions of the days from now.
class Future {
 public:
  Future(const Growth& growth, const Outlook& outlook, double dead_share)
      : growth_(growth), outlook_(outlook), dead_share_(dead_share) {}

  double units_until(double days) const {
    const double daily = std::log1p(outlook_.yearly_growth) / 365;
    return *growth_.units_per_day * (daily == 0 ? days : std::expm1(daily * days) / daily);
  }

  Growth::Size size_after(double days) const {
    const Footprint& each = growth_.footprint;
    const double purged_until = std::max(0.0, days - growth_.retention_days.value_or(days));
    const double purged = units_until(purged_until);
    const double live = units_until(days) - purged;
    const double kept = live + std::min(purged, dead_share_ * live);
    // Today's history ages out too, and new rows take its room. Files do not shrink of themselves.
    const double freed = growth_.retention_days
                             ? each.history_share * std::min(1.0, days / *growth_.retention_days)
                             : 0;
    const auto grown = [&](double today, double per_unit) {
      return today + std::max(0.0, kept * per_unit - freed * today);
    };
    return {days, grown(each.store_bytes, each.bytes()),
            grown(each.store_index_bytes, each.index_bytes())};
  }

 private:
  const Growth& growth_;
  const Outlook& outlook_;
  double dead_share_;
};

// Of a table: how much of it may be purged rows that wait for a vacuum.
double dead_share_on(const Server& server) {
  constexpr double kDefaultShare = 0.2;
  if (!server.settings.contains("autovacuum")) return 0;
  const auto setting = server.settings.find("autovacuum_vacuum_scale_factor");
  return setting == server.settings.end() ? kDefaultShare
                                          : amount_in(setting->second).value_or(kDefaultShare);
}

// `is_out` stays true once it is.
Growth::Deadline deadline(std::string what, double now, const std::function<bool(double)>& is_out) {
  constexpr int kHalvings = 40;
  Growth::Deadline found{.what = std::move(what)};
  if (!is_out(kLongestDays)) return found;
  double last_good = 0;
  double first_out = is_out(0) ? 0 : kLongestDays;
  for (int n = 0; n < kHalvings; ++n) {
    const double middle = (last_good + first_out) / 2;
    (is_out(middle) ? first_out : last_good) = middle;
  }
  found.days = first_out;
  found.date = format_date(now + first_out * kSecondsPerDay);
  return found;
}

void add_deadlines(const Future& future, const Outlook& outlook, const Server& server, double now,
                   Growth& growth) {
  const auto add_size = [&](const char* what, std::optional<double> bytes) {
    if (bytes.value_or(0) <= 0) return;
    growth.deadlines
        .emplace_back(deadline(what, now,
                               [&](double days) { return future.size_after(days).bytes > *bytes; }))
        .bytes = bytes;
  };
  add_size("disk", outlook.disk_bytes);
  add_size("cache", outlook.cache_bytes.value_or(server.cache_bytes));
  add_size("size cap", outlook.size_cap_bytes ? outlook.size_cap_bytes : server.size_cap_bytes);
  for (const Footprint::Key& key : growth.footprint.keys) {
    growth.deadlines.push_back(deadline(key.name, now, [&](double days) {
      return future.units_until(days) * key.used > key.left;
    }));
  }
  std::ranges::stable_sort(growth.deadlines, {}, [](const Growth::Deadline& one) {
    return one.days.value_or(2 * kLongestDays);
  });
}

std::optional<Growth::Purge> purge_for(const Growth& growth, const Outlook& outlook) {
  const Footprint& each = growth.footprint;
  const double units = *growth.units_per_day * outlook.factor_after(outlook.horizon_days);
  double rows = 0;
  for (const Footprint::Table& table : each.tables) rows += table.rows * units;
  if (rows <= 0) return std::nullopt;
  if (each.unit == "day") return Growth::Purge{rows, "more rows", rows / kSecondsPerDay};
  const bool has_jobs = each.unit == "task" || each.tasks_per_job > 1;
  return Growth::Purge{units / each.tasks_per_job, has_jobs ? "jobs" : "transactions' rows",
                       rows / kSecondsPerDay};
}

}  // namespace

Growth project(const Footprint& footprint, const Outlook& outlook, const Demand& demand,
               const Server& server, double now) {
  const bool is_live = footprint.unit == "day";
  Growth growth{.footprint = footprint.with_tasks_per_job(demand.tasks_per_job),
                .units_per_day = is_live ? 1 : demand.tasks_per_day,
                .yearly_growth = outlook.yearly_growth,
                .retention_days = demand.retention_days,
                .assumptions = demand.assumptions};
  if (Footprint& start = growth.footprint; outlook.store_bytes) {
    const double index_share =
        start.store_bytes > 0 ? start.store_index_bytes / start.store_bytes : 0;
    start.store_bytes = *outlook.store_bytes;
    start.store_index_bytes = index_share * start.store_bytes;
  }
  if (!growth.units_per_day) {
    growth.assumptions.emplace_back("Give --jobs-per-day to see the size over time.");
    return growth;
  }
  if (growth.retention_days) {
    growth.assumptions.emplace_back(
        growth.footprint.history_share > 0
            ? "Today's history is purged too, evenly over the retention."
            : "What the store holds today stays; only new rows are purged.");
  } else {
    growth.assumptions.emplace_back(is_live ? "The store goes on as between the two reports."
                                            : "Nothing is purged, since no --retention was given.");
  }
  if (!outlook.disk_bytes)
    growth.assumptions.emplace_back("The disk was not checked: give --disk.");

  const Future future(growth, outlook, dead_share_on(server));
  std::set<double> days{0, 1, 7, 30, 90, 180, 365, 2 * 365, 3 * 365, 5 * 365};
  days.insert({outlook.horizon_days, growth.retention_days.value_or(0)});
  for (const double day : days) {
    const bool is_level = outlook.yearly_growth == 0 && day > growth.retention_days.value_or(day);
    if (day == outlook.horizon_days || (day < outlook.horizon_days && !is_level)) {
      growth.sizes.push_back(future.size_after(day));
    }
  }
  add_deadlines(future, outlook, server, now, growth);
  growth.purge = purge_for(growth, outlook);
  return growth;
}

}  // namespace headroom::trials
