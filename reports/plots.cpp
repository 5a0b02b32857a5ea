#include "reports/plots.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/units.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

template <class Read>
Plot::Series series_of(const Load& load, std::string name, Read read) {
  Plot::Series series{std::move(name)};
  for (const Tick& tick : load.timeline) {
    const std::optional value = tick.*read;
    series.points.push_back({tick.at_seconds, value ? static_cast<double>(*value) : kGap});
  }
  return series;
}

std::vector<Plot::Span> spans_of(const Load& load) {
  std::vector<Plot::Span> spans;
  for (const PhaseSpan& phase : load.phases) {
    // A measured phase gets only a line at its start.
    if (phase.measured && load.phases.size() == 1) continue;
    spans.push_back(
        {phase.name, phase.from_seconds, phase.measured ? phase.from_seconds : phase.to_seconds});
  }
  for (const FaultOutcome& fault : load.faults) {
    spans.push_back({fault.kind, fault.at_seconds, fault.at_seconds + fault.lasted_seconds, true});
  }
  return spans;
}

}  // namespace

bool needs_logarithm(const std::vector<Plot::Series>& all, double Curve::Point::*coordinate) {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (const Plot::Series& series : all) {
    for (const Curve::Point& point : series.points) {
      if (std::isnan(point.*coordinate)) continue;
      least = std::min(least, point.*coordinate);
      most = std::max(most, point.*coordinate);
    }
  }
  return least > 0 && most >= 30 * least;
}

Plot curve_plot(const Curve& curve) {
  const std::vector<Plot::Series> series{{"", curve.points}};
  return {curve.y_label,
          Plot::Kind::dots,
          {curve.x_label, format_number, needs_logarithm(series, &Curve::Point::x)},
          {"", format_number},
          series};
}

Plots timeline_plots(const Load& load) {
  Plots plots;
  const auto add = [&](std::string title, Formatter format, std::vector<Plot::Series> series) {
    const auto is_positive = [](const Curve::Point& point) { return point.y > 0; };
    if (std::ranges::none_of(series.front().points, is_positive)) return;
    const Axis y{"", format, format == format_ms && needs_logarithm(series, &Curve::Point::y)};
    plots.push_back({std::move(title),
                     Plot::Kind::lines,
                     {"seconds from the start", format_number},
                     y,
                     std::move(series),
                     spans_of(load)});
  };
  if (load.timeline.size() < 2) return plots;
  add("Operations a second", format_number, {series_of(load, "", &Tick::per_second)});
  add("Latency", format_ms,
      {series_of(load, "p50", &Tick::p50_ms), series_of(load, "p99", &Tick::p99_ms)});
  add("Failed tries", format_number, {series_of(load, "", &Tick::errors)});
  add("Operations due and not started", format_number, {series_of(load, "", &Tick::backlog)});
  return plots;
}

Plot histogram_plot(const std::string& title, const Histogram& ms) {
  constexpr double kColumnsInADecade = 12;
  const auto column_of = [](const Histogram::Bin& bin) {
    return static_cast<int>(std::floor(std::log10(bin.ms) * kColumnsInADecade));
  };
  const std::vector<Histogram::Bin> bins = ms.bins();
  // Empty columns on both sides keep a narrow histogram from filling the chart.
  const int first = column_of(bins.front()) - 3;
  Plot::Series series{"count"};
  for (int column = first; column <= column_of(bins.back()) + 3; ++column) {
    series.points.push_back({std::pow(10, (column + 0.5) / kColumnsInADecade), 0});
  }
  for (const Histogram::Bin& bin : bins) {
    series.points[column_of(bin) - first].y += static_cast<double>(bin.count);
  }
  return {title, Plot::Kind::columns, {"latency", format_ms, true}, {"", format_number}, {series}};
}

Plots arrival_plots(const TraceSummary& trace) {
  if (trace.arrivals.size() < 2 || !trace.first_submit || trace.last_submit <= trace.first_submit) {
    return {};
  }
  const double span = *trace.last_submit - *trace.first_submit;
  const double slice = ratio(span, trace.arrivals.size());
  const auto [unit, seconds] = span > 4 * 86400  ? std::pair("days", 86400)
                               : span > 4 * 3600 ? std::pair("hours", 3600)
                                                 : std::pair("minutes", 60);
  Plot::Series series;
  double middle = slice / 2;
  for (const std::uint64_t jobs : trace.arrivals) {
    series.points.push_back({middle / seconds, static_cast<double>(jobs)});
    middle += slice;
  }
  return {{"Jobs submitted in each " + format_seconds(slice),
           Plot::Kind::columns,
           {std::string(unit) + " from the first job", format_number},
           {"", format_number},
           {series}}};
}

}  // namespace headroom::reports
