#include "advisors/timeouts/job_size.h"

#include <algorithm>
#include <cmath>

#include "advisors/wording.h"
#include "base/units.h"

namespace headroom::advisors {
namespace {

constexpr double kManyRows = 10;

// Only large, slow calls show the curve: small ones are mostly overhead and noise.
double exponent_of(const std::vector<SizePoint>& points, const SizePoint& largest) {
  constexpr double kApart = 4;
  constexpr double kLeastMs = 5;
  const SizePoint* smaller = nullptr;
  for (const SizePoint& point : points) {
    if (point.rows < kManyRows || point.rows * kApart > largest.rows) continue;
    if (!smaller || point.rows > smaller->rows) smaller = &point;
  }
  if (!smaller || smaller->ms < kLeastMs) return 1;
  return std::clamp(std::log(largest.ms / smaller->ms) / std::log(largest.rows / smaller->rows),
                    1.0, 2.0);
}

}  // namespace

double SizeLaw::ms_for(double other_rows) const {
  return ms * std::pow(other_rows / rows, exponent);
}

double SizeLaw::rows_within(double limit_ms) const {
  return rows * std::pow(limit_ms / ms, limit_ms > ms ? 1 / exponent : 1);
}

const UntimedTry* untimed_try_of(const Run& run, const Statement& statement) {
  const auto found = std::ranges::find(run.untimed_tries, statement.sql, &UntimedTry::sql);
  return found == run.untimed_tries.end() ? nullptr : &*found;
}

std::optional<SizeLaw> size_law_of(const Run& run, const Statement& statement) {
  std::vector<SizePoint> points = statement.by_size;
  if (const UntimedTry* patient = untimed_try_of(run, statement)) {
    points.insert(points.end(), patient->by_size.begin(), patient->by_size.end());
    // A call that returns only a count hides its size, but its Batch tells.
    const auto is_sized = [](const SizePoint& point) { return point.rows >= kManyRows; };
    if (patient->longest_ms && std::ranges::none_of(points, is_sized)) {
      points.push_back({largest_call(run, statement), *patient->longest_ms});
    }
  }
  const auto largest = std::ranges::max_element(
      points, {}, [](const SizePoint& point) { return std::pair(point.rows, point.ms); });
  if (largest == points.end() || largest->rows < kManyRows || largest->ms <= 0) return std::nullopt;
  return SizeLaw{largest->rows, largest->ms, exponent_of(points, *largest)};
}

double largest_call(const Run& run, const Statement& statement) {
  double items = 0;
  for (const std::string& name : statement.operations) {
    const Operation* operation = run.find_operation(name);
    if (operation && operation->batch) {
      items = std::max(items, items_in_largest_call(*operation->batch));
    }
  }
  return items;
}

double limit_ms_of(const Run& run, const Statement& statement) {
  // Scripts can set different limits, and only the failed tries show which was this one's.
  const double seen = statement.failed_ms.quantile(0.5);
  const double set = run.client.statement_timeout_ms.value_or(0);
  return set > 0 && seen < 2 * set ? set : seen;
}

bool waits_for_others(const Run& run, const Statement& statement) {
  std::uint64_t samples = 0;
  for (const Blocking& blocking : run.activity.blockings) {
    if (blocking.waiter_sql == statement.sql && blocking.holder_sql != statement.sql) {
      samples += blocking.samples;
    }
  }
  const double blocked_ms = ratio(samples, run.activity.looks) * run.load.seconds * 1e3;
  return samples > 0 && blocked_ms >= statement.failed_ms.sum() / 2;
}

double items_in_largest_call(const Batch& batch) {
  return static_cast<double>(batch.size == 0 ? batch.largest : std::min(batch.size, batch.largest));
}

double calls_for_largest(const Batch& batch, std::int64_t size) {
  return size == 0 ? 1 : std::max(1.0, std::ceil(ratio(batch.largest, size)));
}

std::optional<std::int64_t> larger_batch(const Batch& batch) {
  // From a hundred items a call, the call's own cost is small beside theirs. Past a thousand, locks
  // are held longer for next to nothing.
  constexpr std::int64_t kAmortised = 100;
  constexpr double kLargest = 1000;
  constexpr double kLeastCalls = 4;
  if (batch.size >= kAmortised || calls_for_largest(batch, batch.size) < kLeastCalls) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(
      std::min(kLargest, round_up(static_cast<double>(batch.largest))));
}

}  // namespace headroom::advisors
