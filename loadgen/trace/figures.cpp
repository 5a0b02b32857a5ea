#include "loadgen/trace/figures.h"

#include <algorithm>
#include <cmath>

#include "base/dates.h"
#include "base/statistics.h"
#include "base/units.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

constexpr double kMostSlices = 200;

Spread spread_of(std::vector<double> values) {
  std::ranges::sort(values);
  const auto percentile = [&](std::size_t percent) {  // by nearest rank
    return values[(values.size() * percent + 99) / 100 - 1];
  };
  return Spread{mean(values), percentile(50), percentile(95), percentile(99), values.back()};
}

// The most of the sorted `times` in any window of that length.
std::uint64_t peak(const std::vector<double>& times, double seconds) {
  std::size_t most = 0;
  std::size_t first = 0;
  for (std::size_t last = 0; last < times.size(); ++last) {
    while (times[last] - times[first] >= seconds) ++first;
    most = std::max(most, last - first + 1);
  }
  return most;
}

double gap_variation(const std::vector<double>& times) {
  const double mean_gap = ratio(times.back() - times.front(), times.size() - 1);
  double squares = 0;
  for (std::size_t at = 1; at < times.size(); ++at) {
    squares += std::pow(times[at] - times[at - 1] - mean_gap, 2);
  }
  return std::sqrt(ratio(squares, times.size() - 1)) / mean_gap;
}

void add_arrivals(std::vector<double> submits, TraceSummary& summary) {
  std::ranges::sort(submits);
  const double span = submits.back() - submits.front();
  summary.first_submit = submits.front();
  summary.last_submit = submits.back();
  summary.calendar_times = is_calendar_time(submits.front());
  summary.peak_jobs_in_a_second = peak(submits, 1);
  summary.peak_jobs_in_a_minute = peak(submits, 60);
  if (span > 0) summary.jobs_per_second = ratio(submits.size(), span);
  if (span > 0 && submits.size() > 2) summary.gap_variation = gap_variation(submits);

  // A slice is no shorter than a second, the resolution of most histories.
  const double slices = std::clamp(std::floor(span), 1.0, kMostSlices);
  summary.arrivals.assign(static_cast<std::size_t>(slices), 0);
  for (const double submit : submits) {
    const double slice = std::min(ratio(submit - submits.front(), span) * slices, slices - 1);
    ++summary.arrivals[static_cast<std::size_t>(slice)];
  }
}

}  // namespace

void add_figures(Samples samples, TraceSummary& summary) {
  if (!samples.submits.empty()) add_arrivals(std::move(samples.submits), summary);
  if (!samples.tasks.empty()) summary.tasks_per_job = spread_of(std::move(samples.tasks));
  if (!samples.processors.empty()) summary.processors = spread_of(std::move(samples.processors));
  if (!samples.run_seconds.empty()) summary.run_seconds = spread_of(std::move(samples.run_seconds));
}

std::string name_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::completed:
      return "completed";
    case Outcome::failed:
      return "failed";
    case Outcome::cancelled:
      return "cancelled";
    case Outcome::timed_out:
      return "timeout";
    case Outcome::unknown:
      break;
  }
  return "unknown";
}

}  // namespace headroom::loadgen::trace
