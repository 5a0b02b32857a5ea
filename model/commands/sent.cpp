#include "model/commands/sent.h"

#include <algorithm>
#include <bit>

#include "base/units.h"

namespace headroom {

namespace {

void add_logged(LoggedCalls& sum, const LoggedCalls& part) {
  const auto total_ms = [](const LoggedCalls& some) {
    return some.mean_ms.value_or(0) * static_cast<double>(some.calls);
  };
  const double ms = total_ms(sum) + total_ms(part);
  sum.calls += part.calls;
  if (sum.mean_ms || part.mean_ms) sum.mean_ms = ratio(ms, sum.calls);
  sum.max_ms = std::max(sum.max_ms, part.max_ms);
  sum.gives_weight = part.gives_weight;
}

}  // namespace

void add_size_point(std::vector<SizePoint>& points, SizePoint point) {
  const auto size_class = [](const SizePoint& of) {
    return std::bit_width(static_cast<std::uint64_t>(of.rows));
  };
  const auto place = std::ranges::lower_bound(points, size_class(point), {}, size_class);
  if (place == points.end() || size_class(*place) != size_class(point)) {
    points.insert(place, point);
  } else if (point.ms > place->ms) {
    *place = point;
  }
}

void merge(SentStatement& into, const SentStatement& other) {
  if (into.sample_sql.empty() || other.latency_ms.max() > into.latency_ms.max()) {
    into.sample_sql = other.sample_sql;
    into.sample_parameters = other.sample_parameters;
  }
  if (other.logged) add_logged(into.logged ? *into.logged : into.logged.emplace(), *other.logged);
  into.samples.insert(into.samples.end(), other.samples.begin(), other.samples.end());
  into.plans.insert(into.plans.end(), other.plans.begin(), other.plans.end());
  into.latency_ms.merge(other.latency_ms);
  into.failed_ms.merge(other.failed_ms);
  for (const SizePoint& point : other.by_size) add_size_point(into.by_size, point);
  for (const auto& [kind, count] : other.errors) into.errors[kind] += count;
}

Operation& operator+=(Operation& sum, const Operation& part) {
  sum.scheduled += part.scheduled;
  sum.ok += part.ok;
  sum.failed += part.failed;
  sum.skipped += part.skipped;
  sum.retries += part.retries;
  for (const auto& [kind, count] : part.errors) sum.errors[kind] += count;
  if (sum.first_error.empty()) sum.first_error = part.first_error;
  sum.wasted_ms += part.wasted_ms;
  sum.latency_ms.merge(part.latency_ms);
  sum.service_ms.merge(part.service_ms);
  sum.round_trips += part.round_trips;
  sum.commits += part.commits;
  sum.connections_opened += part.connections_opened;
  sum.connecting_ms += part.connecting_ms;
  return sum;
}

}  // namespace headroom
