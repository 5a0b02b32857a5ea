#include "reports/formats/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "model/json/writer.h"
#include "reports/formats/printable.h"

namespace headroom::json {

void fields(Writer& io, const reports::Plot::Span& it) {
  io.field("label", reports::printable_line(it.label));
  HEADROOM_FIELDS(from, to);
  io.field("isFault", it.is_fault);
}

void fields(Writer& io, const reports::Plot::Mark& it) {
  io.field("label", reports::printable_line(it.label));
  HEADROOM_FIELDS(value);
  io.field("onX", it.on_x);
}

}  // namespace headroom::json

namespace headroom::reports {
namespace {

using Rows = std::vector<Chart::Row>;
using Scale = Chart::Scale;

constexpr std::size_t kMostChartRows = 400;  // about one for each pixel
constexpr int kMostTicks = 40;

Rows rows_of(const Plot& plot) {
  // A series may repeat an x, as a search does when it tries a step again.
  std::map<std::pair<double, int>, std::vector<std::optional<double>>> by_x;
  for (std::size_t at = 0; at < plot.series.size(); ++at) {
    std::map<double, int> seen;
    for (const Curve::Point& point : plot.series[at].points) {
      if (!std::isfinite(point.x)) continue;
      auto& ys = by_x[{point.x, seen[point.x]++}];
      ys.resize(plot.series.size());
      ys[at] = point.y;
    }
  }
  Rows rows;
  for (auto& [place, ys] : by_x) rows.push_back({place.first, std::move(ys)});
  return rows;
}

// Adds the rows that hold the series' lowest point, its highest, and its first gap.
void keep_extremes(std::span<const Chart::Row> stretch, std::size_t series,
                   std::set<const Chart::Row*>& kept) {
  const Chart::Row* lowest = nullptr;
  const Chart::Row* highest = nullptr;
  const Chart::Row* gap = nullptr;
  for (const Chart::Row& row : stretch) {
    const std::optional<double>& y = row.ys[series];
    if (!y) continue;
    if (!std::isfinite(*y)) {
      if (gap == nullptr) gap = &row;
      continue;
    }
    if (lowest == nullptr || y < lowest->ys[series]) lowest = &row;
    if (highest == nullptr || y > highest->ys[series]) highest = &row;
  }
  kept.insert({lowest, highest, gap});
}

Rows thinned(const Rows& rows) {
  if (rows.size() <= kMostChartRows) return rows;
  const std::size_t series = rows.front().ys.size();
  const std::size_t length = 2 * series * rows.size() / kMostChartRows + 1;
  std::set<const Chart::Row*> kept{&rows.front(), &rows.back()};
  for (std::size_t from = 0; from < rows.size(); from += length) {
    const auto stretch = std::span(rows).subspan(from, std::min(length, rows.size() - from));
    for (std::size_t at = 0; at < series; ++at) keep_extremes(stretch, at, kept);
  }
  kept.erase(nullptr);
  Rows thin;
  for (const Chart::Row* row : kept) thin.push_back(*row);
  return thin;
}

Scale extent_of(const Plot& plot, bool of_x) {
  Scale scale{HUGE_VAL, -HUGE_VAL, (of_x ? plot.x : plot.y).logarithmic};
  const auto include = [&](double value) {
    if (!std::isfinite(value) || (scale.logarithmic && value <= 0)) return;
    scale.least = std::min(scale.least, value);
    scale.most = std::max(scale.most, value);
  };
  for (const Plot::Series& series : plot.series) {
    for (const Curve::Point& point : series.points) include(of_x ? point.x : point.y);
  }
  for (const Plot::Mark& mark : plot.marks) {
    if (mark.on_x == of_x) include(mark.value);
  }
  if (scale.least > scale.most) return {};
  if (!scale.logarithmic && (!of_x || plot.kind != Plot::Kind::dots)) include(0);
  if (scale.least == scale.most) scale.most += std::max(std::abs(scale.most), 1.0);
  return scale;
}

// 1, 2 or 5 times a power of ten, so that the scale has at most five of them.
double round_step(const Scale& scale) {
  const double least_step = (scale.most - scale.least) / 5;
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least_step) return factor * power;
  }
  return 10 * power;
}

std::vector<double> round_values(const Scale& scale) {
  std::vector<double> values;
  for (int at = 0; at < kMostTicks; ++at) {
    if (!scale.logarithmic) {
      const double step = round_step(scale);
      values.push_back((std::ceil(scale.least / step - 1e-9) + at) * step);
      continue;
    }
    const double power = std::pow(10, std::floor(std::log10(scale.least)) + at);
    values.push_back(power);
    if (scale.most <= 100 * scale.least) values.insert(values.end(), {2 * power, 5 * power});
  }
  return values;
}

// Those of the ascending values that lie on the scale, with room for their labels between them.
std::vector<double> spaced(const std::vector<double>& values, const Scale& scale) {
  constexpr double kLeastGap = 0.1;
  std::vector<double> kept;
  double last = -1;
  for (const double value : values) {
    const double place = scale.logarithmic
                             ? std::log(value / scale.least) / std::log(scale.most / scale.least)
                             : (value - scale.least) / (scale.most - scale.least);
    const bool is_on_scale = place > -1e-9 && place < 1 + 1e-9;
    if (!is_on_scale || place - last < kLeastGap) continue;
    kept.push_back(value);
    last = place;
  }
  return kept;
}

Scale x_scale(const Plot& plot) {
  constexpr std::size_t kMostNamedDots = 12;
  Scale scale = extent_of(plot, true);
  std::vector<double> values = round_values(scale);
  if (plot.kind == Plot::Kind::dots && plot.series.size() == 1 &&
      plot.series[0].points.size() <= kMostNamedDots) {
    values.clear();
    for (const Curve::Point& point : plot.series[0].points) values.push_back(point.x);
  }
  scale.ticks = spaced(values, scale);
  if (plot.kind == Plot::Kind::lines) return scale;
  constexpr double kMargin = 0.03;  // for the first and the last dot or column
  if (scale.logarithmic) {
    const double factor = std::pow(scale.most / scale.least, kMargin);
    return {scale.least / factor, scale.most * factor, true, scale.ticks};
  }
  const double margin = (scale.most - scale.least) * kMargin;
  return {scale.least - margin, scale.most + margin, false, scale.ticks};
}

Scale y_scale(const Plot& plot) {
  Scale scale = extent_of(plot, false);
  if (scale.logarithmic) {
    scale.least = std::pow(10, std::floor(std::log10(scale.least)));
    scale.most = std::pow(10, std::ceil(std::log10(scale.most)));
  } else {
    const double step = round_step(scale);
    scale.most = std::ceil(scale.most / step) * step;
  }
  scale.ticks = spaced(round_values(scale), scale);
  return scale;
}

void write_axis(json::Writer& writer, const char* name, const Axis& axis, const Scale& scale) {
  std::vector<std::pair<double, std::string>> ticks;
  ticks.reserve(scale.ticks.size());
  for (const double value : scale.ticks) ticks.emplace_back(value, axis.format(value));
  writer.group(name, true, [&] {
    writer.field("label", printable_line(axis.label));
    writer.field("least", scale.least);
    writer.field("most", scale.most);
    writer.field("logarithmic", scale.logarithmic);
    writer.field("ticks", ticks);
  });
}

}  // namespace

Chart chart_of(const Plot& plot) { return {x_scale(plot), y_scale(plot), thinned(rows_of(plot))}; }

std::string settings_of(const Plot& plot, const Chart& chart) {
  constexpr std::array kinds{"lines", "dots", "columns"};
  json::Writer writer;
  writer.object([&] {
    writer.field("kind", std::string(kinds.at(static_cast<std::size_t>(plot.kind))));
    write_axis(writer, "x", plot.x, chart.x);
    write_axis(writer, "y", plot.y, chart.y);
    writer.field("spans", plot.spans);
    writer.field("marks", plot.marks);
  });
  return std::move(writer).text();
}

}  // namespace headroom::reports
